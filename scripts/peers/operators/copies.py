"""Strided copies, padding, diagonals, packing, distances and dropout."""

from typing import Any

import numpy as np

from ..families import torch
from ..workloads import Source, Workload, normal
from . import Peer, integers, row


def constant(value: Any, dtype: str) -> Source:
    return lambda rng: np.array(value, dtype)


def pad(x: Any, paddings: list[int], mode: str = "constant", constant_values: Any = 0) -> Any:
    amounts, mode = paddings[2:] + paddings[:2], {"edge": "replicate"}.get(mode, mode.lower())
    return torch.nn.functional.pad(x[None], amounts, mode, float(constant_values))


def pad_grad(x: Any, paddings: list[int]) -> Any:
    inner = x[None, paddings[0]:-paddings[1], paddings[2]:-paddings[3]]
    return torch.ops.aten.reflection_pad2d_backward(x[None], inner, paddings[2:] + paddings[:2])


def assign(var: Any, input_value: Any, **_: Any) -> Any:
    y = var.clone()
    y[::2] = input_value
    return y


def set_band(input: Any, diagonal: Any, k: list[int]) -> Any:
    y = input.clone()
    for number, values in zip(range(k[-1], k[0] - 1, -1), diagonal):
        y.diagonal(number).copy_(values[:len(y) - abs(number)])
    return y


def stitch(indices: Any, x: Any) -> Any:
    y = x[0].new_zeros(max(int(index.max()) for index in indices) + 1, x[0].shape[1])
    for index, part in zip(indices, x):
        y.numpy()[index.numpy()] = part.numpy()
    return y


def ragged(splits: Any, values: Any, weights: Any, size: int) -> Any:
    return torch.bincount(torch.repeat_interleave(splits.diff()) * size + values, weights, (len(splits) - 1) * size)


def changes(x: Any) -> Any:
    y = torch.zeros(x.numel(), dtype=torch.int32)
    y[1:] = x.view(-1)[1:] != x.view(-1)[:-1]
    return y


def by_bits(x: Any, mask: Any, keep_prob: Any) -> Any:
    bits = torch.from_numpy(np.unpackbits(mask.numpy(), bitorder="little").view(bool))
    return torch.where(bits.view_as(x), x * (1 / keep_prob), 0)


def draws(seed: int, low: Any, high: Any) -> Any:
    """Philox4x32-10 in NumPy, since PyTorch's generator for the CPU gives another stream."""
    a, b, c, d = np.broadcast_arrays(low.astype("uint32"), np.uint32(0), high.astype("uint32"), np.uint32(0))
    for turn in range(10):
        first, second = a * np.array([0xD2511F53], "uint64"), c * np.array([0xCD9E8D57], "uint64")
        keys = np.uint32((seed + turn * 0x9E3779B9) % 2**32), np.uint32(turn * 0xBB67AE85 % 2**32)
        a, b, c, d = ((second >> 32).astype("uint32") ^ b ^ keys[0], second.astype("uint32"),
                      (first >> 32).astype("uint32") ^ d ^ keys[1], first.astype("uint32"))
    return np.stack([a, b, c, d], -1).ravel() * 2.0**-32


def draw_mask(prob: Any, shape: list[int], seed: int, seed1: int) -> Any:
    bits = draws(seed, np.arange(shape[0] // 4), np.zeros(1)) < float(prob)
    return torch.from_numpy(np.packbits(bits, bitorder="little"))


def dropout(x: Any, p: Any, seed: int, offset: list[int]) -> Any:
    bits = draws(seed, *np.divmod(np.arange(x.numel() // 4), min(256 * 624, x.numel()))) <= 1 - float(p)
    return torch.where(torch.from_numpy(bits).view_as(x), x / (1 - p), 0), np.packbits(bits, bitorder="little")


def of_size(size: str, n: int) -> list[Workload]:
    def one(op: str, inputs: dict[str, Any], attrs: dict[str, Any], peer: Peer) -> Workload:
        return row(f"copies-{op}-{size}", op, inputs, attrs, peer)

    def copy(op: str, source: Source, attrs: dict[str, Any], peer: Peer) -> Workload:
        return one(op, {"x": source}, attrs, lambda x, **_: peer(x).contiguous())

    x, image, line, count = normal(n, n), normal(4, n // 8, n // 8, 16), normal(n), n * n
    margins, cut = {"paddings": [1, 2, 3, 4]}, {"begin": [1, 0], "end": [n, n], "strides": [1, 2]}
    chance, side = constant(0.75, "float32"), n // 16
    return [
        copy("ConfusionTransposeD", x, {"perm": [1, 0, 2], "shape": [n, 8, n // 8], "transpose_first": False},
             lambda x: x.view(n, 8, -1).transpose(0, 1)),
        copy("DepthToSpace", image, {"block_size": 2}, lambda x: x.unflatten(3, (2, 8)).transpose(2, 3)),
        copy("SpaceToDepth", image, {"block_size": 2}, lambda x: x.view(-1, 2, side, 32).transpose(1, 2)),
        copy("SpaceToBatchND", image, {"block_shape": [2, 2], "paddings": [0] * 4},
             lambda x: x.view(4, side, 2, side, 2, 16).permute(2, 4, 0, 1, 3, 5)),
        copy("BatchToSpaceND", image, {"block_shape": [2, 2], "crops": [0] * 4},
             lambda x: x.unflatten(0, (2, 2)).permute(2, 0, 3, 1, 4)),
        copy("Im2col", normal(2, 4, n // 8, n // 8), {"ksizes": [3, 3], "pads": [1]},
             lambda x: torch.nn.functional.unfold(x, 3, padding=1)),
        copy("Roll", x, {"shifts": [3, 5], "dims": [0, 1]}, lambda x: x.roll((3, 5), (0, 1))),
        *[copy(op, x, cut, lambda x: x[1:, ::2]) for op in ("StridedSliceV2", "StridedSliceV3")],
        one("StridedSliceAssignV2", {"var": x, "input_value": normal(n // 2, n)},
            {"begin": [0], "end": [n], "strides": [2]}, assign),
        copy("TensorMove", x, {}, lambda x: x.clone()),
        one("TransData", {"src": x}, {"src_format": "ND", "dst_format": "FRACTAL_NZ"},
            lambda src, **_: src.view(n, -1, 16).transpose(0, 1).contiguous()),
        one("Unpack", {"x": normal(n, 4, n // 4)}, {"num": 4, "axis": 1},
            lambda x, **_: [part.contiguous() for part in x.unbind(1)]),
        copy("Expand", line, {"shape": [n, n]}, lambda x: x.expand(n, n)),
        one("Pad", {"x": x}, margins, pad),
        one("PadV2", {"x": x, "constant_values": chance}, margins, pad),
        one("PadV3", {"x": x}, {**margins, "mode": "edge"}, pad),
        one("MirrorPad", {"x": x}, {**margins, "mode": "REFLECT"}, pad),
        one("PadV3Grad", {"x": x}, margins, pad_grad),
        one("MatrixSetDiag", {"x": x, "diagonal": line}, {}, lambda x, diagonal: x.diagonal_scatter(diagonal)),
        one("MatrixSetDiagV2", {"input": x, "diagonal": normal(5, n)}, {"k": [-2, 2]}, set_band),
        *[copy(op, line, {}, lambda x: x.diag()) for op in ("Diag", "DiagFlat")],
        *[copy(op, x, {}, lambda x: x.diag()) for op in ("DiagV2", "DiagPart")],
        copy("Tril", x, {}, lambda x: x.tril()),
        copy("Triu", x, {}, lambda x: x.triu()),
        one("Ger", {"x1": line, "x2": line}, {}, lambda x1, x2: x1.outer(x2)),
        one("Dot", {"input_x": normal(count), "input_y": normal(count)}, {},
            lambda input_x, input_y: input_x.dot(input_y)),
        one("Cdist", {"x1": normal(n // 4, 64), "x2": normal(n // 4, 64)}, {},
            lambda x1, x2: torch.cdist(x1, x2, compute_mode="donot_use_mm_for_euclid_dist")),
        one("DynamicStitch", {"indices": [integers(n // 2, hi=n, dtype="int32")] * 2, "x": [normal(n // 2, n)] * 2}, {},
            stitch),
        one("RaggedBinCount", {"splits": constant(range(0, count + 1, n), "int64"), "values": integers(count, hi=63),
                               "weights": normal(count)}, {"size": 64}, ragged),
        one("SignBitsPack", {"x": normal(count)}, {"size": 1},
            lambda x, size: torch.from_numpy(np.packbits(x.numpy() < 0))),
        one("MaskedSelectV3", {"x": x, "mask": integers(n, n, hi=1, dtype="bool")}, {},
            lambda x, mask: x.masked_select(mask)),
        copy("AdjacentDifference", x, {}, changes),
        one("DropOutDoMask", {"x": x, "mask": integers(count // 8, hi=255, dtype="uint8"), "keep_prob": chance}, {},
            by_bits),
        one("DropOutDoMaskV3D", {"x": x, "mask": integers(count, hi=1, dtype="uint8")}, {"keep_prob": 0.75},
            lambda x, mask, keep_prob: torch.where(mask.view_as(x).bool(), x * (1 / keep_prob), 0)),
        one("StatelessDropOutGenMask", {"prob": chance}, {"shape": [count], "seed": 7, "seed1": 0}, draw_mask),
        one("DropOutV3", {"x": x, "p": chance}, {"seed": 7, "offset": [0, 0]}, dropout),
    ]


WORKLOADS = [*of_size("small", 256), *of_size("large", 2048)]
