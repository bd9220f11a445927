"""NumPy and PyTorch behind one interface. Neither is imported until a kernel needs it, and neither needs the other."""

from __future__ import annotations

import abc
import contextlib
import ctypes
import functools
import importlib
import sys
from typing import Any, Callable, ContextManager, Iterator

from opsrun_errors import Refusal, explain

# What a library calls a dtype, where opsrun's name differs.
SPELLINGS = {"float8_e8m0": "float8_e8m0fnu", "float4_e2m1": "float4_e2m1fn"}
OWN_NAMES = {spelling: name for name, spelling in SPELLINGS.items()}

# The integer that holds the bits of one element of each narrow dtype.
BITS = {"complex32": "uint32", **dict.fromkeys(["float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat8",
                                                "float4_e2m1", "float4_e1m2", "int4", "uint1"], "uint8")}


def memory_at(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * size).from_address(address) if size else bytearray()).cast("B")


class Library(abc.ABC):
    """A `flat` is a dense tensor of rank 1. A `host` tensor is row-major and in the host's memory."""

    poisons: dict[str, str] = {}  # by dtype: the bytes to repeat, in hexadecimal
    narrow_dtypes: tuple[str, ...]  # those that it has; a tensor of another holds BITS

    @abc.abstractmethod
    def spelled_dtype(self, spelling: str) -> Any: ...

    @abc.abstractmethod
    def spelling_of(self, tensor: Any) -> str: ...

    def lacks(self, name: str) -> bool:
        return name in BITS and name not in self.narrow_dtypes

    def dtype(self, name: str) -> Any:
        """Of a tensor that holds the dtype of this name."""
        return self.spelled_dtype(BITS[name] if self.lacks(name) else SPELLINGS.get(name, name))

    def dtype_argument(self, name: str) -> Any:
        return name if self.lacks(name) else self.dtype(name)

    def dtype_name(self, tensor: Any) -> str:
        spelling = self.spelling_of(tensor)
        return OWN_NAMES.get(spelling, spelling)

    def holds(self, tensor: Any, name: str) -> bool:
        return self.dtype_name(tensor) in (name, BITS.get(name))

    @abc.abstractmethod
    def new_host(self, dtype: str, count: int) -> Any: ...

    @abc.abstractmethod
    def to_host(self, tensor: Any) -> Any: ...

    @abc.abstractmethod
    def memory(self, host: Any) -> memoryview:
        """It is valid only while the caller keeps `host`."""

    @abc.abstractmethod
    def store(self, flat: Any, dtype: str, count: int, fill: Callable[[memoryview], object]) -> Any:
        """Gives the flat tensor the bytes that `fill` writes, and returns it. For None it makes one."""

    @abc.abstractmethod
    def window(self, flat: Any, shape: list[int], strides: list[int], offset: int) -> Any: ...

    @abc.abstractmethod
    def layout(self, tensor: Any) -> object:
        """All that an operation in place may change, but the elements."""

    @abc.abstractmethod
    def poison(self, fresh: Any) -> None: ...

    @abc.abstractmethod
    def new_poisoned(self, dtype: str, count: int) -> Any:
        """A flat tensor, where the kernel's outputs are likely to be."""

    @abc.abstractmethod
    def poisoning_empty(self, names: dict[str, Any]) -> ContextManager[object]:
        """Meanwhile `empty` and its kin poison their tensors. `names` are the kernel's globals."""

    def synchronise(self) -> None:
        """Waits for the work that was launched."""

    def forget_gradient(self, tensor: Any) -> None:
        """Undoes what a kernel that differentiates leaves on its input."""

    @contextlib.contextmanager
    def poisoned(self, poisons: dict[str, str]) -> Iterator[None]:
        """At any other time, there is no poison."""
        self.poisons = poisons
        try:
            yield
        finally:
            self.poisons = {}

    def pattern(self, dtype: str) -> Any:
        """Two elements of poison on the host. A pair is its period even for a dtype of one byte."""
        pair = self.new_host(dtype, 2)
        memory = self.memory(pair)
        memory[:] = (bytes.fromhex(self.poisons[dtype]) * len(memory))[:len(memory)]
        return pair


class NumPy(Library):
    narrow_dtypes = "float8_e4m3fn", "float8_e5m2", "float8_e8m0", "float4_e2m1", "int4"

    def __init__(self) -> None:
        self.numpy = importlib.import_module("numpy")
        self.empty = self.numpy.empty

    def spelled_dtype(self, spelling: str) -> Any:
        if OWN_NAMES.get(spelling, spelling) not in ("bfloat16", *self.narrow_dtypes):
            return self.numpy.dtype(spelling)
        try:
            return self.numpy.dtype(getattr(importlib.import_module("ml_dtypes"), spelling))
        except (ImportError, AttributeError):
            raise Refusal("unsupported", f"NumPy has no {spelling} of its own; install ml_dtypes for {sys.executable}, "
                                         "or import torch in the kernel's file") from None

    def spelling_of(self, tensor: Any) -> str:
        return str(tensor.dtype.name)

    def new_host(self, dtype: str, count: int) -> Any:
        return self.empty(count, self.dtype(dtype))

    def to_host(self, tensor: Any) -> Any:
        return self.numpy.asarray(tensor, tensor.dtype if tensor.dtype.isnative else tensor.dtype.newbyteorder(), "C")

    def memory(self, host: Any) -> memoryview:
        return memory_at(host.ctypes.data, host.nbytes)

    def store(self, flat: Any, dtype: str, count: int, fill: Callable[[memoryview], object]) -> Any:
        flat = self.new_host(dtype, count) if flat is None else flat
        fill(self.memory(flat))
        return flat

    def window(self, flat: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        if 0 in shape:
            return flat[:0].reshape(shape)
        size = flat.itemsize
        return self.numpy.ndarray(shape, flat.dtype, flat.view("u1"), offset * size, [step * size for step in strides])

    def layout(self, tensor: Any) -> object:
        return tensor.shape, tensor.strides, tensor.dtype

    def make_poisoned(self, maker: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        fresh = maker(*arguments, **keywords)
        self.poison(fresh)
        return fresh

    @contextlib.contextmanager
    def poisoning_empty(self, names: dict[str, Any]) -> Iterator[None]:
        # Numba compiles a call of NumPy's own functions only.
        makers = [] if "numba" in sys.modules else [self.empty, self.numpy.empty_like]
        places = [(scope, name, maker) for maker in makers for scope in (vars(self.numpy), names)
                  for name, value in scope.items() if value is maker]
        for scope, name, maker in places:
            # Modules that NumPy imports on first need read the function's name and docstring.
            scope[name] = functools.update_wrapper(functools.partial(self.make_poisoned, maker), maker)
        try:
            yield
        finally:
            for scope, name, maker in places:
                scope[name] = maker

    def poison(self, fresh: Any) -> None:
        if type(fresh) is self.numpy.ndarray and fresh.dtype.isnative and self.dtype_name(fresh) in self.poisons:
            flat, pair = fresh.ravel("K"), self.pattern(self.dtype_name(fresh))
            if fresh.itemsize == 1:
                flat, pair = flat.view("u1"), pair.view("u1")
            flat[0::2], flat[1::2] = pair[:1], pair[1:]

    def new_poisoned(self, dtype: str, count: int) -> Any:
        flat = self.new_host(dtype, count)
        self.poison(flat)
        return flat


class Torch(Library):
    narrow_dtypes = "float8_e4m3fn", "float8_e5m2", "float8_e8m0", "complex32"

    def __init__(self, device: str) -> None:
        """`device` is empty for the host."""
        self.torch = importlib.import_module("torch")
        self.device = device
        self.backend = self.open_device() if device else None
        self.mode = self.poisoning_mode()

    def poisoning_mode(self) -> Any:
        """Replacing the functions themselves would derail torch.compile, which plans its own memory."""
        torch, poison = self.torch, self.poison
        makers = torch.empty, torch.empty_like, torch.empty_strided, torch.Tensor.new_empty
        is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)

        def intercept(mode: Any, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
            result = function(*arguments, **(keywords or {}))
            if not is_compiling() and function in makers:
                poison(result)
            return result

        return type("Poisoning", (torch.overrides.TorchFunctionMode,), {"__torch_function__": intercept})()

    def open_device(self) -> Any:
        kind, _, index = self.device.partition(":")
        try:
            if kind == "npu":
                importlib.import_module("torch_npu")
            backend = getattr(self.torch, kind, None)
            if not hasattr(backend, "synchronize"):
                raise Refusal("invalid", f"--device {self.device} is unknown to PyTorch, which has no "
                                         f"torch.{kind}.synchronize; name one such as npu, npu:1 or cuda")
            self.torch.empty(1, device="cpu").to(self.device)
            if index and hasattr(backend, "set_device"):
                getattr(backend, "set_device")(int(index))
            return backend
        except Refusal:
            raise
        except Exception as error:
            raise Refusal("invalid", f"--device {self.device} cannot be used: opening it {explain(error)}") from None

    def synchronise(self) -> None:
        if self.backend:
            self.backend.synchronize()

    def spelled_dtype(self, spelling: str) -> Any:
        if not hasattr(self.torch, spelling):
            raise Refusal("unsupported", f"PyTorch {self.torch.__version__} has no {spelling}; use a later one")
        return getattr(self.torch, spelling)

    def spelling_of(self, tensor: Any) -> str:
        return str(tensor.dtype).rpartition(".")[2]

    def new_host(self, dtype: str, count: int) -> Any:
        return self.torch.empty(count, dtype=self.dtype(dtype), device="cpu")

    def to_host(self, tensor: Any) -> Any:
        dense = tensor.detach() if tensor.layout == self.torch.strided else tensor.detach().to_dense()
        host = dense.cpu().resolve_conj().resolve_neg().contiguous()
        if host.numel() and not host.data_ptr():
            raise Refusal("failed", f"a {type(tensor).__name__} has no memory to read; return a plain tensor")
        return host

    def memory(self, host: Any) -> memoryview:
        return memory_at(host.data_ptr(), host.numel() * host.element_size())

    def store(self, flat: Any, dtype: str, count: int, fill: Callable[[memoryview], object]) -> Any:
        host = self.new_host(dtype, count) if flat is None or self.device else flat
        fill(self.memory(host))
        if flat is None:
            return host.to(self.device) if self.device else host
        # Copying a tensor onto itself moves nothing, but PyTorch counts it as a change, as a cache may expect.
        return flat.copy_(host)

    def window(self, flat: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        """PyTorch has no negative strides, so such a view becomes a copy."""
        backwards = [axis for axis, step in enumerate(strides) if step < 0]
        offset += sum(strides[axis] * (shape[axis] - 1) for axis in backwards)
        window = flat.as_strided(shape, [abs(step) for step in strides], offset)
        if backwards:
            signed = {1: "int8", 2: "int16", 4: "int32", 8: "int64"}.get(flat.element_size())
            is_rare = "uint" in str(flat.dtype) or self.dtype_name(flat) in BITS
            movable = window.view(self.dtype(signed)) if signed and is_rare else window
            window = movable.flip(backwards).view(flat.dtype)
        return window.detach()

    def layout(self, tensor: Any) -> object:
        return tensor.shape, tensor.stride(), tensor.dtype, tensor.data_ptr()

    def forget_gradient(self, tensor: Any) -> None:
        if tensor.requires_grad and tensor.is_leaf:
            tensor.grad = None
            tensor.requires_grad_(False)

    def poisoning_empty(self, names: dict[str, Any]) -> Any:
        return self.mode

    def poison(self, fresh: Any) -> None:
        name = self.dtype_name(fresh)
        if type(fresh) is not self.torch.Tensor or fresh.layout != self.torch.strided or name not in self.poisons:
            return
        reach = 1 + sum((size - 1) * step for size, step in zip(fresh.shape, fresh.stride())) if fresh.numel() else 0
        flat, pair = fresh.detach().as_strided([reach], [1]), self.pattern(name).to(fresh.device)
        if fresh.element_size() > 1:
            flat.copy_(pair[:1].expand(reach))
            return
        for phase in 0, 1:
            flat.view(self.torch.uint8)[phase::2].copy_(pair.view(self.torch.uint8)[phase])

    def new_poisoned(self, dtype: str, count: int) -> Any:
        flat = self.new_host(dtype, count)
        flat = flat.to(self.device) if self.device else flat
        self.poison(flat)
        return flat


@functools.lru_cache(maxsize=None)
def library_named(name: str, device: str) -> Library:
    try:
        return Torch(device) if name == "torch" else NumPy()
    except ImportError as error:
        raise Refusal("invalid", f"{sys.executable} cannot import {name}: {error}; install it, or name another "
                                 "Python in OPSRUN_PYTHON") from None


def library_of(value: Any, device: str) -> Library | None:
    """None if it is no tensor. A kernel may return the other library's."""
    for name, types in ("torch", ["Tensor"]), ("numpy", ["ndarray", "generic"]):
        if name in sys.modules and isinstance(value, tuple(getattr(sys.modules[name], kind) for kind in types)):
            return library_named(name, device)
    return None
