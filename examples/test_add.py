"""A kernel and its test in one file: `pytest examples/test_add.py`, with opsrun on PATH."""

import os
import pathlib
import subprocess
import sys
from typing import Any

CASES = pathlib.Path(__file__).with_name("add.yaml")


def add(a: Any, c: Any, alpha: float, gamma: float) -> Any:
    return alpha * a + gamma * c


def test_add(tmp_path: pathlib.Path) -> None:
    command = ["opsrun", "check", str(CASES), "--python", f"{__file__}:add", "--out", str(tmp_path)]
    done = subprocess.run(command, env={**os.environ, "OPSRUN_PYTHON": sys.executable}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
