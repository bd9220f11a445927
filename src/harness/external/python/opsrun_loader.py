"""Imports FILE:FUNCTION."""

from __future__ import annotations

import ast
import difflib
import importlib
import importlib.util
import os
import pathlib
import sys
import types
from typing import Any, Iterator

from opsrun_errors import Refusal, explain
from opsrun_tensors import Library, library_named


def imported_packages(node: ast.AST) -> Iterator[str]:
    """Those in the main block do not count, since it does not run."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module.partition(".")[0]
    elif not (isinstance(node, ast.If) and "'__main__'" in ast.dump(node.test)):
        for child in ast.iter_child_nodes(node):
            yield from imported_packages(child)


def library_name(tree: ast.AST) -> str:
    """A file that imports neither library itself may have had PyTorch imported for it."""
    packages = set(imported_packages(tree))
    if "torch" in sys.modules:
        return "torch" if packages & {"torch", "torch_npu"} or "numpy" not in packages else "numpy"
    return "torch" if "torch" in packages and importlib.util.find_spec("torch") else "numpy"


class Folder:
    """Where a file's imports are found. Two versions of a project use the same names for other modules, so only one
    folder's are in sys.modules at a time."""

    known: dict[pathlib.Path, Folder] = {}
    current: Folder | None = None

    def __init__(self, path: pathlib.Path) -> None:
        self.root = path  # above any packages
        while (self.root / "__init__.py").is_file() and self.root.name.isidentifier():
            self.root = self.root.parent
        self.paths = list(dict.fromkeys([str(self.root), str(path)]))
        self.names = {name.partition(".")[0] for folder in self.paths for name in os.listdir(folder)}
        self.set_aside: dict[str, types.ModuleType] = {}

    def holds(self, module: types.ModuleType) -> bool:
        places = [getattr(module, "__file__", None), *getattr(module, "__path__", [])]
        return any(place and self.root in pathlib.Path(place).parents for place in places)

    def enter(self) -> None:
        other, Folder.current = Folder.current, self
        if other is self:
            return
        if other:
            shared = self.names & other.names
            other.set_aside = {name: sys.modules.pop(name) for name, module in list(sys.modules.items())
                               if name.partition(".")[0] in shared and other.holds(module)}
        sys.modules.update(self.set_aside)
        sys.path[:] = self.paths + [path for path in sys.path if path not in self.paths]


class Kernel:
    """A user's function."""

    modules: dict[pathlib.Path, types.ModuleType] = {}

    def __init__(self, path: pathlib.Path, shown_path: str, name: str, device: str) -> None:
        self.name = name
        self.folder = Folder.known.setdefault(path.parent, Folder(path.parent))
        self.folder.enter()
        sys.argv[:] = [str(path)]
        if device:
            library_named("torch", device)  # Opens it, since the file may put its weights there.
        try:
            tree = ast.parse(path.read_bytes(), str(path))
            self.module = Kernel.modules[path] = Kernel.modules.get(path) or self.run_file(path, tree)
        except BaseException as error:
            advice = "; OPSRUN_PYTHON names the Python to use" if isinstance(error, ModuleNotFoundError) else ""
            if isinstance(error, SyntaxError) and error.filename == str(path):
                error = error.with_traceback(None)
            raise Refusal("invalid", f"importing {shown_path} {explain(error)}{advice}") from None
        self.function = self.find_function(shown_path)
        kind = library_name(tree)
        if device and kind != "torch":
            raise Refusal("invalid", f"--device {device} moves PyTorch tensors, but {shown_path} does not import torch")
        self.library: Library = library_named(kind, device)

    def run_file(self, path: pathlib.Path, tree: ast.Module) -> types.ModuleType:
        name = ".".join(path.relative_to(self.folder.root).with_suffix("").parts)
        if path.parent != self.folder.root and path.suffix == ".py" and path.stem.isidentifier():
            return importlib.import_module(name.replace(".__init__", ""))
        earlier = sys.modules.get(name)
        if earlier and getattr(earlier, "__file__", None) == str(path):
            return earlier
        module = types.ModuleType(f"opsrun_kernel_{len(Kernel.modules)}" if earlier or name == "__main__" else name)
        module.__file__ = str(path)
        sys.modules[module.__name__] = module
        exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))
        return module

    def find_function(self, shown_path: str) -> Any:
        found: Any = self.module
        for part in self.name.split("."):
            if not hasattr(found, part):
                own = [name for name, value in vars(self.module).items()
                       if callable(value) and getattr(value, "__module__", None) == self.module.__name__]
                near = difflib.get_close_matches(part, dir(found), 1)
                advice = f"did you mean {near[0]}?" if near else f"it defines {', '.join(own[:20]) or 'none'}"
                raise Refusal("invalid", f"{shown_path} has no function {self.name}; {advice}")
            found = getattr(found, part)
        if not callable(found):
            raise Refusal("invalid", f"{self.name} in {shown_path} is of type {type(found).__name__}; name a function")
        return found


def load_kernels(specs: list[str], device: str) -> list[Kernel]:
    """The paths are resolved first, since a file may change the current folder."""
    named = [(pathlib.Path(os.path.abspath(path)), path, name) for path, _, name in (s.rpartition(":") for s in specs)]
    return [Kernel(path, shown_path, name, device) for path, shown_path, name in named]
