"""What `python -c` is given. Standard input is a socket to opsrun, which first sends the worker's other modules."""

import sys

if sys.version_info < (3, 8):
    sys.exit("--python needs Python 3.8 or later; name one in OPSRUN_PYTHON")
sys.path[:] = [folder for folder in sys.path if folder]  # The current folder must not shadow what we import.

import json  # noqa: E402
import os  # noqa: E402
import types  # noqa: E402

reader, writer = open(os.dup(0), "rb"), open(os.dup(0), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
for name, source in json.loads(reader.read(int.from_bytes(reader.read(8), sys.byteorder))).items():
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, "<" + name + ">", "exec"), vars(module))
module.serve(reader, writer, sys.argv[1], sys.argv[2:])
