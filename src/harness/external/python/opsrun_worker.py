"""Serves opsrun's requests, one case after another. It only calls and times: opsrun judges, and decides what is next.

A message is its length in 8 bytes and then JSON, which tensors' bytes may follow. Each request names a method of Worker
under "do", and gets one reply; one that fails has a "status" and an "error".
"""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import itertools
import json
import os
import sys
import time
import zlib
from typing import Any, Callable, Dict, Iterator

from opsrun_arguments import Argument, Call, arrange, decode, signature_of
from opsrun_errors import Refusal, explain
from opsrun_loader import Kernel, load_kernels
from opsrun_tensors import Library, library_of

Message = Dict[str, Any]
FEW_ELEMENTS = 1 << 16


class Channel:
    def __init__(self, reader: Any, writer: Any) -> None:
        self.reader, self.writer = reader, writer
        self.unread = 0  # of the bytes that follow the last request
        self.process = os.getpid()

    def receive(self) -> Message | None:
        length = int.from_bytes(self.reader.read(8), sys.byteorder)
        request: Message | None = json.loads(self.reader.read(length)) if length else None
        self.unread = request.get("bytes", 0) if request else 0
        return request

    def read_into(self, memory: memoryview) -> None:
        self.unread -= self.reader.readinto(memory)

    def send(self, reply: Message, tensors: list[tuple[Library, Any]]) -> None:
        if os.getpid() != self.process:
            os._exit(0)  # A fork of the kernel's has returned too.
        while self.unread and self.reader.peek(1):
            self.read_into(memoryview(bytearray(min(self.unread, 1 << 20))))
        text = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
        self.writer.write(len(text).to_bytes(8, sys.byteorder) + text)
        for library, host in tensors:
            self.writer.write(library.memory(host))
        self.writer.flush()


class Input:
    """One of a case's inputs, in one library. The kernel gets the same tensor whatever data it holds."""

    def __init__(self, library: Library, described: Message) -> None:
        self.library, self.described = library, described
        self.flat: Any = None
        self.tensor: Any = None
        self.is_copy = any(step < 0 for step in described["strides"])
        self.sealed: object = None

    def load(self, fill: Callable[[memoryview], object]) -> None:
        of = self.described
        self.flat = self.library.store(self.flat, of["dtype"], of["count"], fill)
        if self.tensor is None or self.is_copy:
            self.tensor = self.library.window(self.flat, of["shape"], of["strides"], of["offset"])
        self.sealed = self.state()

    def copy_to(self, memory: memoryview) -> None:
        host = self.library.to_host(self.flat)
        memory[:] = self.library.memory(host)

    def state(self) -> object:
        hosts = [self.library.to_host(tensor) for tensor in [self.flat] + [self.tensor] * self.is_copy]
        return self.library.layout(self.tensor), [zlib.crc32(self.library.memory(host)) for host in hosts]


def flattened(result: Any) -> Iterator[Any]:
    """As a definition's outputs are counted: lists are spread out, and None is left out."""
    if isinstance(result, (list, tuple)):
        for item in result:
            yield from flattened(item)
    elif result is not None:
        yield result


def fits(shape: list[int], output: Message) -> bool:
    wanted: list[int] = output["shape"]
    if output["may_be_shorter"] and shape:
        return shape[0] <= wanted[0] and shape[1:] == wanted[1:]
    return shape == wanted


@contextlib.contextmanager
def running(kernel: Kernel) -> Iterator[None]:
    kernel.folder.enter()
    try:
        yield
    except BaseException as error:
        raise Refusal("failed", f"{kernel.name} {explain(error)}") from None


class Worker:
    def __init__(self, channel: Channel, device: str) -> None:
        self.channel, self.device = channel, device
        self.kernels: list[Kernel] = []
        self.case: Message = {}
        self.inputs: dict[Library, list[Input]] = {}
        self.outgoing: list[tuple[Library, Any]] = []

    def start(self, request: Message) -> Message:
        self.kernels = load_kernels(request["functions"], self.device)
        self.signatures = {kernel: signature_of(kernel.function) for kernel in self.kernels}
        return {}

    def begin(self, request: Message) -> Message:
        self.case = request
        self.inputs = {kernel.library: [Input(kernel.library, described) for described in request["inputs"]]
                       for kernel in self.kernels}
        for library, output in itertools.product(self.inputs, request["outputs"]):
            library.dtype(output["dtypes"][0])
        return {}

    def end(self, request: Message) -> Message:
        self.inputs = {}
        return {}

    def load(self, request: Message) -> Message:
        first, *others = (inputs[request["input"]] for inputs in self.inputs.values())
        first.load(self.channel.read_into)
        for other in others:
            other.load(first.copy_to)
        return {}

    def call(self, request: Message) -> Message:
        """One call, whose outputs follow the reply."""
        kernel = self.kernels[request["function"]]
        call = self.arranged(kernel)
        with contextlib.ExitStack() as stack:
            if "poisons" in request:
                stack.enter_context(kernel.library.poisoned(request["poisons"]))
                self.scrub(kernel.library)
                names = getattr(kernel.function, "__globals__", vars(kernel.module))
                stack.enter_context(kernel.library.poisoning_empty(names))
            with running(kernel):
                result = kernel.function(*call.positional, **call.keywords)
                kernel.library.synchronise()
        self.outgoing = self.outputs_in(result, kernel)
        return {"dtypes": [library.dtype_name(host) for library, host in self.outgoing], "ignored": call.ignored,
                "lengths": [len(host) if host.ndim else 0 for _, host in self.outgoing], **self.inspect({})}

    def time(self, request: Message) -> Message:
        kernel = self.kernels[request["function"]]
        function, (positional, keywords, _) = kernel.function, self.arranged(kernel)
        calls = itertools.repeat(None, request["calls"])
        with running(kernel):
            kernel.library.synchronise()
            start = time.perf_counter_ns()
            for _call in calls:
                function(*positional, **keywords)
            kernel.library.synchronise()
            return {"ns": time.perf_counter_ns() - start}

    def inspect(self, request: Message) -> Message:
        """Names the first input that has changed since it was loaded."""
        changed = (one for inputs in self.inputs.values() for one in inputs if one.state() != one.sealed)
        return {"changed": next((one.described["name"] for one in changed), None)}

    def arranged(self, kernel: Kernel) -> Call:
        tensors = [one.tensor for one in self.inputs[kernel.library]]
        for tensor in tensors:
            kernel.library.forget_gradient(tensor)
        arguments = [Argument(one["name"], one["role"], decode(one["value"], kernel.library, tensors), one["given"])
                     for one in self.case["arguments"]]
        return arrange(kernel.name, self.signatures[kernel], arguments)

    def scrub(self, library: Library) -> None:
        """An extension allocates its outputs out of our sight, and an allocator hands out first what was freed last.
        So this leaves poison, and no earlier answer, in the free blocks of the outputs' sizes."""
        blocks = [library.new_poisoned(output["dtypes"][0], output["count"]) for output in self.case["outputs"]
                  for _ in range(4 if output["count"] <= FEW_ELEMENTS else 1)]
        blocks.clear()

    def outputs_in(self, result: Any, kernel: Kernel) -> list[tuple[Library, Any]]:
        wanted = self.case["outputs"]
        names = [output["name"] for output in wanted]
        if isinstance(result, dict) and set(result) == set(names):
            result = [result[name] for name in names]
        values = list(flattened(result))
        if len(values) != len(wanted):
            count = "None" if result is None else f"{len(values)} value{'s' * (len(values) != 1)}"
            raise Refusal("failed", f"{kernel.name} returned {count}; it must return {len(names)} "
                                    f"tensor{'s' * (len(names) != 1)}: {', '.join(names)}")
        outputs = []
        for value, output in zip(values, wanted):
            library = library_of(value, self.device)
            if (not library or not any(library.holds(value, dtype) for dtype in output["dtypes"])
                    or not fits(list(value.shape), output)):
                got = (f"{library.dtype_name(value)} {list(value.shape)}" if library
                       else f"a value of type {type(value).__name__}")
                shape = str(output["shape"]).replace("[", "[at most " if output["may_be_shorter"] else "[")
                raise Refusal("failed", f"the output {output['name']} must be {output['dtypes'][0]} {shape}, "
                                        f"but {kernel.name} returned {got}")
            outputs.append((library, library.to_host(value)))
        return outputs

    def is_sound(self) -> bool:
        """A fault on a device may spoil all that the process does there afterwards."""
        try:
            for kernel in self.kernels:
                kernel.library.synchronise()
        except Exception:
            return False
        return True

    def answer(self, request: Message) -> None:
        try:
            reply = getattr(self, request["do"])(request)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else Refusal("failed", f"moving tensors {explain(error)}")
            reply = {"status": refusal.status, "error": str(refusal), "spoiled": not self.is_sound()}
            self.outgoing = []
            del refusal  # Its traceback holds the case's tensors.
        self.channel.send(reply, self.outgoing)
        self.outgoing = []


def serve(reader: Any, writer: Any, device: str, functions: list[str]) -> None:
    faulthandler.enable()
    channel = Channel(reader, writer)
    worker = Worker(channel, "" if device == "cpu" else device)
    request: Message | None = {"do": "start", "functions": functions}
    while request:
        worker.answer(request)
        request = channel.receive()
    # Ending as usual would wait for the user's threads, and take PyTorch apart piece by piece.
    atexit._run_exitfuncs()
    os._exit(0)
