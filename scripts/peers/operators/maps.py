"""Totals, compound maps, further functions of one tensor, and generators."""

from typing import Any, Iterator

import numpy as np

from ..families import torch
from ..workloads import Workload, normal, uniform
from . import Peer, integers, row

FUNCTIONS = {"Acos": "acos", "Asin": "asin", "Atan": "atan", "Atanh": "atanh", "Ceil": "ceil", "Erfc": "erfc",
             "Expm1": "expm1", "Log1p": "log1p", "Sinc": "sinc", "Sign": "sign", "Signbit": "signbit", "Round": "round",
             "IsFinite": "isfinite", "IsInf": "isinf", "IsNan": "isnan", "IsNegInf": "isneginf",
             "IsPosInf": "isposinf", "ZerosLike": "zeros_like", "OnesLike": "ones_like"}


def in_order(name: str) -> Peer:
    """PyTorch's function of this name, on the arguments in their order."""
    return lambda **arguments: getattr(torch, name)(*arguments.values())


def squares(x: Any) -> Any:
    return torch.dot(x.flatten(), x.flatten())


def count_bits(x: Any) -> Any:
    return torch.from_numpy(getattr(np, "bitwise_count")(x.numpy().view(np.uint16)))


def clip_by_norm(x: Any, greater_zeros: Any, select_ones: Any, maximum_ones: Any) -> Any:
    root = torch.where(x > greater_zeros, x, select_ones).sqrt_()
    return torch.where(x <= greater_zeros, x, root).maximum(maximum_ones)


def rows_of(size: str, rows: int, columns: int) -> Iterator[Workload]:
    x, unit, one, count = normal(rows, columns), uniform(rows, columns), uniform(1), rows * columns
    short = integers(rows, columns, lo=-30000, hi=30000, dtype="int16")
    pair, trio = {"x1": x, "x2": x}, {"input_data": x, "x1": x, "x2": x, "value": one}
    table: list[tuple[str, dict[str, Any], dict[str, Any], Peer]] = [
        ("Trunc", {"input_x": x}, {}, in_order("trunc")),
        ("Invert", {"x": short}, {}, in_order("bitwise_not")),
        ("Adds", {"x": x}, {"value": 0.5}, in_order("add")),
        ("Power", {"x": x}, {"power": 2, "scale": 3, "shift": 1}, lambda x, **_: (x * 3).add_(1).square_()),
        ("NanToNum", {"x": x}, {"nan": 0, "posinf": 1, "neginf": 2}, in_order("nan_to_num")),
        ("AdaCast", {"x": integers(rows, columns, hi=65535, dtype="uint16")}, {"pixel": 1023},
         lambda x, pixel: x.float().mul_(1 / pixel).clamp_(max=65504).half()),
        ("PopulationCount", {"x": short}, {}, count_bits),
        ("SquareSumAll", pair, {}, lambda x1, x2: (squares(x1), squares(x2))),
        ("SquareSumV1", {"x": x}, {"axis": [1]}, lambda x, axis: x.square().sum(axis)),
        ("FusedMulAddN", {**pair, "x3": one}, {}, lambda x1, x2, x3: torch.addcmul(x2, x1, x3)),
        ("FusedMulAddNL2loss", {**pair, "x3": one}, {}, lambda x1, x2, x3: (x2.addcmul(x1, x3), squares(x1) / 2)),
        ("DataCompare", pair, {}, lambda x1, x2: ((x1 - x2).abs_() > x2.abs().mul_(1e-3).add_(1e-5)).count_nonzero()),
        ("TensorEqual", dict.fromkeys(["input_x", "input_y"], integers(rows, columns, hi=0, dtype="int32")), {},
         lambda input_x, input_y: torch.tensor(input_x.equal(input_y))),
        ("BiasAddGrad", {"x": x}, {}, lambda x: x.sum(0)),
        ("GroupedBiasAddGrad", {"grad_y": x, "group_idx": integers(8, lo=rows // 8, hi=rows // 8)},
         {"group_idx_type": 1},
         lambda grad_y, group_idx, **_: torch.stack([part.sum(0) for part in grad_y.split(group_idx.tolist())])),
        ("KLDivV2", {"x": x, "target": lambda rng: np.abs(x(rng))}, {"reduction": "sum"},
         lambda x, target, reduction: torch.nn.functional.kl_div(x, target, reduction=reduction)),
        ("ArgMaxWithValue", {"x": x}, {"dimension": 1}, lambda x, dimension: tuple(x.max(dimension))[::-1]),
        ("ArgMinWithValue", {"x": x}, {"dimension": 0}, lambda x, dimension: tuple(x.min(dimension))[::-1]),
        ("ArgMin", {"x": x}, {"dimension": 1}, in_order("argmin")),
        ("ClipByNormNoDivSum", {"x": x, "greater_zeros": integers(1, hi=0, dtype="float32"), "select_ones": one,
                                "maximum_ones": one}, {}, clip_by_norm),
        ("Addcdiv", trio, {}, lambda input_data, x1, x2, value: input_data.addcdiv(x1, x2, value=value.item())),
        ("Addcmul", trio, {}, lambda input_data, x1, x2, value: input_data.addcmul(x1, x2, value=value.item())),
        ("Axpy", pair, {"alpha": 0.5}, lambda x1, x2, alpha: x1.add(x2, alpha=alpha)),
        ("AxpyV2", {**pair, "alpha": x}, {}, in_order("addcmul")),
        ("IsClose", pair, {"rtol": 0.5}, in_order("isclose")),
        ("Lerp", {"start": x, "end": x, "weight": unit}, {}, in_order("lerp")),
        ("ir.MaskedScale", {"x": x, "mask": x}, {"value": 2}, lambda x, mask, value: (x * mask).mul_(value)),
        ("RightShift", {"x": short, "y": integers(rows, columns, hi=15, dtype="int16")}, {},
         in_order("bitwise_right_shift")),
        ("RsqrtGrad", {"y": x, "dy": x}, {}, lambda y, dy: y.pow(3).mul_(dy).mul_(-0.5)),
        ("SqrtGrad", {"y": x, "dy": x}, {}, lambda y, dy: (dy / y).mul_(0.5)),
        ("TruncateDiv", pair, {}, lambda x1, x2: x1.div(x2, rounding_mode="trunc")),
        ("TruncateMod", pair, {}, in_order("fmod")),
        ("AssignAdd", {"ref": x, "value": x}, {}, in_order("add")),
        ("AssignSub", {"var": x, "value": x}, {}, in_order("sub")),
        ("Eltwise", {"x": [x, x, x]}, {"mode": 2}, lambda x, mode: x[0].maximum(x[1]).maximum(x[2])),
        ("GetShape", {"x": [x, x]}, {}, lambda x: torch.tensor([n for one in x for n in one.shape], dtype=torch.int32)),
        ("Range", {}, {"start": 0, "limit": count / 2, "delta": 0.5}, in_order("arange")),
        ("LinSpace", {}, {"start": 0, "stop": 1, "num": count}, in_order("linspace")),
        ("Eye", {}, {"num_rows": rows, "num_columns": columns}, in_order("eye")),
        ("Fill", {"value": one}, {"dims": [rows, columns]}, lambda value, dims: torch.full(dims, value.item())),
        ("Fills", {"x": x}, {"value": 2}, in_order("full_like")),
        ("OneHot", {"x": integers(rows, hi=columns - 1), "on_value": one, "off_value": one}, {"depth": columns},
         lambda x, on_value, off_value, depth:
         torch.full((len(x), depth), off_value.item()).scatter_(1, x[:, None], on_value.item())),
    ]
    table.extend((op, {"x": unit}, {}, in_order(name)) for op, name in FUNCTIONS.items())
    for op, inputs, attrs, peer in table:
        yield row(f"map-{op.lower().replace('.', '-')}-{size}", op, inputs, attrs, peer)


WORKLOADS = [*rows_of("small", 24, 125), *rows_of("large", 2048, 2048)]
