"""Which inputs, right kernels and faults each operator of the zoo has."""

import dataclasses
import typing

import torch
from torch import Tensor

from zoo import definitions, kernels

DTYPES = ("float16", "bfloat16", "float32")
DATA = ("uniform", "normal", "offset", "tiny", "constant", "edges")

# "eager" is the definition itself, and "float32" the definition on widened inputs.
ANY_RIGHT = ("eager", "float32", "plain")
ANY_FAULT = ("dropped tail", "stale row", "narrow result")
ORDERS, SUM_FAULTS = ("sequential", "blocked"), ("dropped term", "narrow accumulator")


@dataclasses.dataclass
class Indices:
    count: int
    below: int


@dataclasses.dataclass
class Animal:
    name: str
    shapes: list[typing.Union[tuple[int, ...], Indices]]
    right: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    kernel_name: str = ""

    def run(self, way: kernels.Way, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        wide = [x.float() if x.is_floating_point() else x for x in inputs]
        if way.name in ("eager", "float32"):
            results = getattr(definitions, self.name)(*(inputs if way.name == "eager" else wide))
        else:
            results = getattr(kernels, self.kernel_name or self.name)(way, *wide)
        return tuple(kernels.spoilt(way, one) for one in (results if isinstance(results, tuple) else (results,)))


ROWS, LONG, WEIGHTS = (6, 300), (4, 2000), (300,)
NORMS = {"right": (*ORDERS, "reciprocal"), "faults": (*SUM_FAULTS, "misplaced epsilon")}
SOFTMAXES = {"right": (*ORDERS, "reciprocal", "online"), "faults": SUM_FAULTS}
HEADS = [(2, 33, 32), (2, 33, 32), (2, 33, 16)]


def like(name: str, shapes: list[typing.Any], ways: dict[str, typing.Any], *faults: str, kernel: str = "") -> Animal:
    return Animal(name, shapes, ways["right"], (*ways["faults"], *faults), kernel)


ANIMALS = [
    like("rms_norm", [ROWS, WEIGHTS], NORMS),
    like("rms_norm_in_two_steps", [ROWS, WEIGHTS], NORMS, kernel="rms_norm"),
    like("layer_norm", [ROWS, WEIGHTS, WEIGHTS], NORMS, "one-pass variance"),
    Animal("variance", [(24, 100)], ORDERS, (*SUM_FAULTS, "one-pass variance", "biased")),
    Animal("row_sum", [LONG], ORDERS, SUM_FAULTS),
    like("softmax", [ROWS], SOFTMAXES),
    like("log_softmax", [ROWS], SOFTMAXES),
    like("log_sum_exp", [ROWS], SOFTMAXES),
    like("cross_entropy", [ROWS, Indices(6, 300)], SOFTMAXES),
    Animal("gelu", [ROWS], (), ("sigmoid form",)),
    Animal("swiglu", [ROWS], ("reciprocal",), ("swapped halves",)),
    Animal("softplus", [ROWS]),
    Animal("rope", [(4, 7, 64), (7, 64), (7, 64)], (), ("swapped halves",)),
    Animal("adam", [ROWS, ROWS, ROWS], ("reciprocal",), ("misplaced epsilon",)),
    Animal("matmul", [(9, 500), (500, 17)], ORDERS, SUM_FAULTS),
    Animal("linear_gelu", [(9, 100), (100, 33), (33,)], ORDERS, SUM_FAULTS),
    Animal("gated_mlp", [(9, 48), (48, 65), (48, 65), (65, 17)], ORDERS, SUM_FAULTS),
    like("attention", HEADS, SOFTMAXES),
    like("causal_attention", HEADS, SOFTMAXES, "mask off by one"),
    Animal("quantise", [ROWS], ("reciprocal",), ("truncation",)),
    Animal("fake_quantise", [ROWS], ("reciprocal",), ("truncation",)),
    like("add_norm_quantise", [ROWS, ROWS, WEIGHTS], NORMS, "truncation"),
    Animal("cumsum", [ROWS], ("blocked",), SUM_FAULTS),
    Animal("top_k", [ROWS], (), ("repeated index",)),
    Animal("route", [(24, 64)], ("reciprocal", "online"), ("repeated index",)),
    Animal("index_add", [(8, 33), Indices(40, 8), (40, 33)], (), ("repeated index",)),
    Animal("recurrence", [(50, 4, 16), (16, 16)], ("sequential",), SUM_FAULTS),
]


def with_edges(x: Tensor, generator: torch.Generator) -> Tensor:
    """A few of them, so that most rows still have a number for a result."""
    limits = torch.finfo(x.dtype)
    edges = [0, -0.0, limits.smallest_normal / 4, limits.smallest_normal, 1, -1] * 3
    extremes = [limits.max, -limits.max, torch.inf, -torch.inf, torch.nan]
    edges += extremes[int(torch.randint(len(extremes), (), generator=generator)):][:2]
    places = torch.randperm(x.numel(), generator=generator)[:len(edges)]
    return x.flatten().index_put((places,), torch.tensor(edges, dtype=x.dtype)).reshape(x.shape)


def draw(animal: Animal, dtype: torch.dtype, data: str, generator: torch.Generator) -> list[Tensor]:
    """Offset, tiny and edge values are in the first input; the others are then normal."""
    inputs: list[Tensor] = []
    for shape in animal.shapes:
        if isinstance(shape, Indices):
            inputs.append(torch.randint(shape.below, (shape.count,), generator=generator))
            continue
        x = torch.randn(shape, generator=generator)
        if data == "uniform":
            x = torch.rand(shape, generator=generator) * 2 - 1
        elif data == "constant":
            x = torch.full(shape, float(x.flatten()[0]))
        elif not inputs:
            x = x + 100 if data == "offset" else x * 2.0 ** -11 if data == "tiny" else x
        inputs.append(with_edges(x.to(dtype), generator) if data == "edges" and not inputs else x.to(dtype))
    return inputs
