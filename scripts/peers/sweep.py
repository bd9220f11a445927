"""The search for cliffs: odd sizes, both sides of each switch between solutions, dtypes, mode orders, skewed data."""

from dataclasses import replace
from functools import partial
from math import prod
from typing import Any, Callable, Iterator, Optional, Sequence

import numpy as np

from .families import CATALOGUE, CONTRACTION, HISTOGRAM, QR, Array, Family, expression, reduction, torch
from .workloads import TIE, Source, Workload, bins, modes, normal, uniform

Shape = Sequence[int]
MANY = 1000003  # elements: an odd count that stays in the last cache
FLOATS = ("float32", "float64", "float16", "bfloat16")


def row(family: Family, inputs: dict[str, Source], attrs: dict[str, Any], *words: object) -> Workload:
    parts = ("x".join(map(str, word)) if isinstance(word, tuple) else str(word) for word in words)
    return Workload("-".join(parts), TIE, family, inputs, attrs)


def values(shape: Shape, dtype: str) -> Source:
    if dtype == "bool":
        return lambda rng: rng.random(shape) < 0.5
    return uniform(*shape, dtype=dtype, lo=1, hi=100) if np.dtype(dtype).kind in "iu" else normal(*shape, dtype=dtype)


def qr_rows() -> Iterator[Workload]:
    shapes = {
        "float32": [(1, 3, 3), (1, 12, 12), (3, 17, 17), (5, 17, 17), (4, 40, 40), (5, 40, 40), (9, 64, 64),
                    (1001, 5, 3), (301, 7, 33), (64, 87, 87), (64, 89, 89), (40, 256, 9), (40, 257, 9), (1, 65, 65),
                    (1, 100, 100), (1, 129, 129), (1, 257, 257), (1, 511, 513), (1, 33, 3001), (1, 3001, 33),
                    (1, 9001, 33), (1, 100003, 3), (1, 4001, 201), (3, 5001, 17)],
        "float64": [(2, 24, 24), (3, 24, 24), (501, 17, 17), (64, 63, 63), (64, 65, 65), (1, 513, 513), (1, 30011, 31)],
        "complex64": [(5, 24, 24), (33, 63, 63), (33, 65, 65), (1, 301, 301), (1, 20011, 17)],
        "complex128": [(3, 24, 24), (301, 9, 9), (17, 63, 63), (1, 257, 257)],
    }
    for dtype, listed in shapes.items():
        for shape in listed:
            yield row(QR, {"x": normal(*shape, dtype=dtype)}, {}, "qr", dtype, shape)


def skewed(dtype: str, hi: int) -> dict[str, Source]:
    return {
        "constant": lambda rng: np.full(MANY, hi // 2, dtype),
        "sorted": lambda rng: np.sort(rng.uniform(0, hi, MANY)).astype(dtype),
        "zipf": lambda rng: (rng.zipf(1.5, MANY) % hi).astype(dtype),
    }


def histogram_rows() -> Iterator[Workload]:
    for dtype, hi in (("float32", 1000), ("float16", 1000), ("uint8", 256), ("int16", 1000), ("int64", 1000)):
        for count, size in ((1001, 10), (4099, 256), (70001, 100), (MANY, 257), (2 * MANY, 5000), (MANY, 300007)):
            x = uniform(count, dtype=dtype, hi=hi)
            yield row(HISTOGRAM, {"x": x}, bins(size, 0, 1024), "histogram", dtype, count, "into", size)
        for name, x in skewed(dtype, hi).items():
            yield row(HISTOGRAM, {"x": x}, bins(256, 0, 256 if hi == 256 else 1024), "histogram", dtype, name)


def unary_rows() -> Iterator[Workload]:
    functional = torch.nn.functional
    calls: dict[str, Callable[..., Any]] = {
        "gelu": functional.gelu, "silu": lambda x, out=None: functional.silu(x), "rcp": torch.reciprocal,
        "relu": lambda x, out=None: torch.clamp_min(x, 0, out=out)}
    functions = {
        "float32": "gelu silu sigmoid tanh exp log sqrt rcp relu abs floor sin tan atan acos cosh",
        "float64": "gelu silu sigmoid tanh exp log sqrt sin",
        "float16": "gelu silu sigmoid tanh exp sqrt relu",
        "bfloat16": "gelu silu sigmoid tanh exp sqrt relu",
        "complex64": "sigmoid exp log sqrt rcp tanh",
        "complex128": "sigmoid exp",
    }
    for dtype, names in functions.items():
        for name in names.split():
            family = expression("Permutation", calls.get(name) or getattr(torch, name), getattr(np, name, None), "d")
            is_partial = name in ("log", "sqrt", "acos") and "complex" not in dtype
            a = uniform(MANY, dtype=dtype, lo=0.01) if is_partial else normal(MANY, dtype=dtype)
            yield row(family, {"a": a}, {"opA": name, **modes("i", "i")}, "unary", name, dtype)


def binary_rows() -> Iterator[Workload]:
    def binary(op: str, name: str, dtype: str, first: Shape, second: Shape) -> Workload:
        family = expression(op, getattr(torch, name), getattr(np, name))
        return row(family, {"x1": values(first, dtype), "x2": values(second, dtype)}, {}, "binary", name, dtype,
                   first, second)

    for count in (100, 4099, 31001, 33001, 70001, 300007, 2100001):
        yield binary("Add", "add", "float32", (count,), (count,))
    for shapes in (((501, 1), (1, 777)), ((1001, 1001), (1001, 1)), ((1001, 1001), (1,)), ((100003, 3), (3,)),
                   ((100003, 3), (100003, 1)), ((10007, 65), (10007, 1)), ((33, 65, 17, 17), (65, 1, 1)),
                   ((61, 1, 61, 1), (1, 17, 1, 17))):
        for dtype in ("float32", "float16", "int8"):
            yield binary("Add", "add", dtype, *shapes)
    for op, name, dtypes in (("Mul", "multiply", "bfloat16 float64 complex64 complex128 int8 int64"),
                             ("RealDiv", "divide", "float32 float16 complex64"),
                             ("Maximum", "maximum", "float32 float16 int32"),
                             ("Greater", "greater", "float32 float16 float64 int8 int64"),
                             ("FloorDiv", "floor_divide", "int32 int64"), ("FloorMod", "remainder", "float32 int32")):
        for dtype in dtypes.split():
            yield binary(op, name, dtype, (MANY,), (MANY,))


def cast_rows() -> Iterator[Workload]:
    targets = {"float32": "int8 uint8 int16 int32 int64 bool float16 bfloat16 float64",
               "float64": "float32 float16 int32 int64", "float16": "float32 bfloat16 int32 int8",
               "bfloat16": "float32", "int64": "int32 float32 float64", "int32": "int8 int64 float32 float16",
               "uint8": "float32 float16", "bool": "float32 int32"}
    for source, listed in targets.items():
        x = values((MANY,), source) if source == "bool" else uniform(MANY, dtype=source, hi=100)
        for target in listed.split():
            yield row(CATALOGUE["Cast"], {"x": x}, {"dst_type": target}, "cast", source, "to", target)


def layout_rows() -> Iterator[Workload]:
    orders: list[tuple[Shape, Shape]] = [
        ((1001, 1003), (1, 0)), ((129, 127), (1, 0)), ((300007, 3), (1, 0)), ((5, 200003), (1, 0)),
        ((500, 500, 17), (1, 0, 2)), ((300, 301, 3), (1, 0, 2)), ((65, 67, 255), (1, 0, 2)),
        ((101, 103, 105), (2, 1, 0)), ((10007, 7, 9), (0, 2, 1)), ((8, 3, 225, 225), (0, 2, 3, 1)),
        ((7, 9, 11, 5, 13, 15), (4, 2, 0, 5, 1, 3)), ((1024, 1024), (1, 0)), ((128, 256), (1, 0)),
        ((64, 96, 128), (2, 1, 0)), ((16, 64, 32, 32), (0, 2, 3, 1)), ((8, 128, 12, 64), (0, 2, 1, 3))]
    for dtype in ("float32", "float16", "int8", "complex128"):
        for shape, order in orders:
            yield row(CATALOGUE["Transpose"], {"x": values(shape, dtype)}, {"perm": order}, "transpose", dtype, shape)
    for shape, axis in (((100003, 1), 1), ((100003, 3), 1), ((20011, 17), 1), ((1001, 501), 1), ((1001, 501), 0)):
        inputs = {f"x{index}": normal(*shape) for index in range(3)}
        yield row(CATALOGUE["ConcatD"], inputs, {"concat_dim": axis}, "concat", shape, "along", axis)


def reduction_rows() -> Iterator[Workload]:
    def reduce(op: str, name: str, dtype: str, shape: Shape, axis: int, x: Optional[Source] = None,
               label: str = "") -> Workload:
        family = reduction(op, name, axis)
        attrs: dict[str, Any] = {"dimension": axis} if name == "argmax" else {"axes": [axis]}
        return row(family, {"x": x or values(shape, dtype)}, attrs, "reduce", label or name, dtype, shape, "over", axis)

    for shape, axis in (((MANY,), 0), ((70001,), 0), ((300007, 3), 1), ((300007, 3), 0), ((30011, 33), 1),
                        ((3, 300007), 0), ((101, 103, 105), 1), ((129, 127), 1)):
        for dtype in ("float32", "float16"):
            yield reduce("ReduceSum", "sum", dtype, shape, axis)
    square = (2001, 2003)
    for axis in (0, 1):
        for dtype in (*FLOATS, "complex64", "int64"):
            yield reduce("ReduceSum", "sum", dtype, square, axis)
        for dtype in ("float32", "float16", "int32", "int8"):
            yield reduce("ReduceMax", "amax", dtype, square, axis)
        yield reduce("ReduceMean", "mean", "float32", square, axis)
        yield reduce("ArgMaxV2", "argmax", "float32", square, axis)
        yield reduce("ReduceProd", "prod", "float32", square, axis, uniform(*square, lo=0.99, hi=1.01))
        for dtype in ("float32", "float64", "complex64"):
            yield reduce("ReduceProd", "prod", dtype, square, axis, underflowing(square, dtype, axis),
                         "underflowing-prod")


def underflowing(shape: Shape, dtype: str, axis: int) -> Source:
    """The first product is of ones, so that there is something to check."""
    def make(rng: np.random.Generator) -> Array:
        x = normal(*shape, dtype=dtype)(rng) / 4
        np.moveaxis(x, axis, -1)[0] = 1
        return x
    return make


def other_rows() -> Iterator[Workload]:
    def other(op: str, call: Callable[..., Any], inputs: dict[str, Source], *words: object, output: str = "y",
              **attrs: object) -> Workload:
        return row(expression(op, call, None, output), inputs, attrs, "other", op, *words)

    def copy_of(view: Callable[[Any], Any]) -> Callable[..., Any]:
        return lambda x, out=None: view(x).contiguous() if out is None else out.copy_(view(x))

    for dtype in ("float32", "float16"):
        x, positive, square = normal(MANY, dtype=dtype), uniform(MANY, dtype=dtype, lo=0.1), (1001, 1003)
        matrix = {"x": normal(*square, dtype=dtype)}
        for op, call in (("Erf", torch.erf), ("Rsqrt", torch.rsqrt), ("Square", torch.square), ("Neg", torch.neg)):
            yield other(op, call, {"x": positive}, dtype)
        yield other("Pow", torch.pow, {"x1": positive, "x2": x}, dtype)
        yield other("Muls", lambda x, out=None: torch.mul(x, 3.0, out=out), {"x": x}, dtype, value=3)
        yield other("Greater", torch.greater, {"x1": x, "x2": normal(1, dtype=dtype)}, dtype, "scalar")
        yield other("SelectV2", torch.where, {"condition": values((MANY,), "bool"), "then": x, "else": x}, dtype)
        yield other("ClipByValue", torch.clamp, {"x": x, "clip_value_min": uniform(1, dtype=dtype, lo=-1, hi=0),
                                                 "clip_value_max": uniform(1, dtype=dtype)}, dtype)
        for axis in (0, 1):
            yield other("ReduceVar", partial(torch.var, dim=axis), matrix, dtype, axis, output="var", dim=[axis])
            yield other("ReduceLogSumExp", partial(torch.logsumexp, dim=axis), matrix, dtype, axis, axes=[axis])
        yield other("Slice", copy_of(lambda x: x[3:, 5:905]), matrix, dtype, offsets=[3, 5], size=[-1, 900])
        yield other("StridedSlice", copy_of(lambda x: x[:, ::2]), matrix, dtype, begin=[0, 0], end=square,
                    strides=[1, 2])
        yield other("BroadcastTo", copy_of(lambda x: x.expand(square)), {"x": normal(1001, 1, dtype=dtype)}, dtype,
                    shape=square)
        yield other("Tile", lambda x, out=None: x.repeat(3, 5), {"x": normal(301, 203, dtype=dtype)}, dtype,
                    multiples=[3, 5])
    for axis in (0, 1):
        yield other("ReduceAny", partial(torch.any, dim=axis), {"x": lambda rng: rng.random((2001, 2003)) < 1e-4}, axis,
                    axes=[axis])
    for size in (10, 1000, 100000):
        yield other("Bincount", lambda x, out=None: torch.bincount(x), {"array": counting(size)}, size, output="bins",
                    size=size)


def counting(size: int) -> Source:
    return lambda rng: (rng.permutation(MANY) % size).astype("int32")


def contraction_rows() -> Iterator[Workload]:
    def contraction(dtype: str, equation: str, **extents: int) -> Workload:
        a, b, d = equation.replace("->", ",").split(",")
        inputs = {name: values([extents[mode] for mode in labels], dtype) for name, labels in (("a", a), ("b", b))}
        return row(CONTRACTION, inputs, modes(a, b, d), "contraction", dtype, f"{a}.{b}.{d}", tuple(extents.values()))

    for dtype in ("float32", "float64", "float16", "complex64"):
        for m, k, n in ((3, 3, 3), (2, 64, 2), (8, 8, 8), (17, 17, 17), (32, 32, 32), (65, 65, 65), (33, 2, 33)):
            batch = 4_000_000 // max(256, prod((m, k, n)))
            yield contraction(dtype, "bmk,bkn->bmn", b=batch, m=m, k=k, n=n)
        yield contraction(dtype, "bmk,bnk->bmn", b=10007, m=2, k=64, n=2)
        yield contraction(dtype, "mk,k->m", m=2001, k=2003)
        yield contraction(dtype, "km,k->m", m=2001, k=2003)
    for dtype in ("float32", "complex64"):
        for m, k, n in ((33, 33, 33), (79, 79, 79), (81, 81, 81), (159, 159, 159), (161, 161, 161), (513, 511, 515),
                        (1001, 3, 1001), (1001, 1001, 3), (3, 1001, 1001), (17, 50021, 17), (20011, 17, 17)):
            yield contraction(dtype, "mk,kn->mn", m=m, k=k, n=n)
    for equation in ("km,kn->mn", "mk,nk->mn", "km,nk->nm"):
        for side in (101, 401):
            yield contraction("float32", equation, m=side, k=side, n=side)
    # Terms of one sign, since a lone sum that cancels has no neighbour to give its error a scale.
    yield replace(contraction("float32", "k,k->", k=MANY), inputs={name: uniform(MANY) for name in "ab"})
    yield contraction("float32", "bk,bk->b", b=30011, k=33)
    yield contraction("float32", "m,n->mn", m=1001, n=1003)
    yield contraction("int32", "mk,kn->mn", m=201, k=201, n=201)


SWEEP = [workload for rows in (qr_rows, histogram_rows, unary_rows, binary_rows, cast_rows, layout_rows,
                               reduction_rows, other_rows, contraction_rows) for workload in rows()]
