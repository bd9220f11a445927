"""Stands in for torch_npu. A tensor on the "device" is a marked one on the host, and a launch takes effect only at the
next synchronisation. The file `events` gets U for a move up, D for one down, L for a launch, S for a synchronisation
and C for a reading of the clock."""

import atexit
import pathlib
import time
import types

import torch

events, pending = [], []
plain_to, plain_clock = torch.Tensor.to, time.perf_counter_ns


class OnDevice(torch.Tensor):
    def cpu(self):
        events.append("D")
        return self.as_subclass(torch.Tensor).clone()


def to(tensor, place, *rest, **keywords):
    if not str(place).startswith("npu"):
        return plain_to(tensor, place, *rest, **keywords)
    events.append("U")
    return tensor.clone().as_subclass(OnDevice)


def launch(function, x):
    assert isinstance(x, OnDevice)
    events.append("L")
    y = torch.zeros_like(x)
    pending.append(lambda: y.copy_(function(x)))
    return y


def synchronize():
    events.append("S")
    while pending:
        pending.pop()()


def clock():
    events.append("C")
    return plain_clock()


torch.Tensor.to, time.perf_counter_ns = to, clock
torch.npu = types.SimpleNamespace(launch=launch, synchronize=synchronize,
                                  set_device=lambda index: events.append(f"device{index}"))
atexit.register(lambda: pathlib.Path("events").write_text("".join(f"{event} " for event in events)))
