"""Kernels for the zoo's operators. Each computes in float32, in the way that its `Way` names."""

import dataclasses
import math
import typing

import numpy as np
import torch
from torch import Tensor

Outputs = typing.Union[Tensor, tuple[Tensor, ...]]


@dataclasses.dataclass
class Way:
    name: str
    dtype: torch.dtype  # of the inputs

    def running(self, terms: Tensor) -> Tensor:
        """Along the last axis. PyTorch's own cumsum is in float64."""
        if self.name != "narrow accumulator":
            return torch.from_numpy(np.cumsum(terms.numpy(), -1, np.float32))
        narrow = torch.float16 if self.dtype == torch.float32 else self.dtype
        sums = [terms[..., 0].to(narrow)]
        for term in terms.unbind(-1)[1:]:
            sums.append((sums[-1] + term).to(narrow))
        return torch.stack(sums, -1).float()

    def total(self, terms: Tensor) -> Tensor:
        if self.name in ("sequential", "narrow accumulator"):
            return self.running(terms)[..., -1:]
        if self.name == "blocked":
            return self.running(torch.stack([block.sum(-1) for block in terms.split(16, -1)], -1))[..., -1:]
        return terms[..., :-1 if self.name == "dropped term" else None].sum(-1, keepdim=True)

    def mean(self, terms: Tensor) -> Tensor:
        return self.divide(self.total(terms), torch.tensor(float(terms.shape[-1])))

    def product(self, a: Tensor, b: Tensor) -> Tensor:
        if self.name in ("sequential", "blocked", "narrow accumulator", "dropped term"):
            return self.total(a[..., :, None, :] * b.mT[..., None, :, :])[..., 0]
        return a @ b

    def divide(self, a: Tensor, b: Tensor) -> Tensor:
        return a * (1 / b) if self.name == "reciprocal" else a / b

    def normalise(self, x: Tensor, square: Tensor) -> Tensor:
        return self.divide(x, square.sqrt() + 1e-5 if self.name == "misplaced epsilon" else (square + 1e-5).sqrt())

    def spread(self, x: Tensor) -> Tensor:
        if self.name == "one-pass variance":
            return self.mean(x * x) - self.mean(x) ** 2
        return self.mean((x - self.mean(x)) ** 2)

    def log_total(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The rows' maxima, and the sums of exp(x - maximum)."""
        if self.name != "online":
            return x.amax(-1, keepdim=True), self.total((x - x.amax(-1, keepdim=True)).exp())
        top, total = torch.full_like(x[..., :1], torch.finfo(x.dtype).min), torch.zeros_like(x[..., :1])
        for block in x.split(16, -1):
            higher = torch.maximum(top, block.amax(-1, keepdim=True))
            top, total = higher, total * (top - higher).exp() + (block - higher).exp().sum(-1, keepdim=True)
        return top, total


def rms_norm(way: Way, x: Tensor, w: Tensor) -> Outputs:
    return way.normalise(x, way.mean(x * x)) * w


def layer_norm(way: Way, x: Tensor, w: Tensor, b: Tensor) -> Outputs:
    return way.normalise(x - way.mean(x), way.spread(x)) * w + b


def variance(way: Way, x: Tensor) -> Outputs:
    return way.spread(x)[..., 0] * (1 if way.name == "biased" else x.shape[-1] / (x.shape[-1] - 1))


def row_sum(way: Way, x: Tensor) -> Outputs:
    return way.total(x)[..., 0]


def softmax(way: Way, x: Tensor) -> Tensor:
    top, total = way.log_total(x)
    return way.divide((x - top).exp(), total)


def log_softmax(way: Way, x: Tensor) -> Tensor:
    top, total = way.log_total(x)
    return x - top - total.log()


def log_sum_exp(way: Way, x: Tensor) -> Outputs:
    top, total = way.log_total(x)
    return torch.where(top.isinf(), top, top + total.log())[..., 0]


def cross_entropy(way: Way, x: Tensor, target: Tensor) -> Outputs:
    return -log_softmax(way, x).gather(1, target[:, None])[:, 0]


def gelu(way: Way, x: Tensor) -> Tensor:
    if way.name == "sigmoid form":
        return x * torch.sigmoid(1.702 * x)
    return x / 2 * torch.erfc(-x * math.sqrt(0.5))


def silu(way: Way, x: Tensor) -> Tensor:
    return way.divide(x, 1 + (-x).exp())


def swiglu(way: Way, x: Tensor) -> Outputs:
    gate, up = x.chunk(2, -1)
    return silu(way, up) * gate if way.name == "swapped halves" else silu(way, gate) * up


def softplus(way: Way, x: Tensor) -> Outputs:
    return x.relu() + (-x.abs()).exp().log1p()


def rope(way: Way, x: Tensor, cos: Tensor, sin: Tensor) -> Outputs:
    first, second = x.chunk(2, -1)
    turned = torch.cat([-first, second] if way.name == "swapped halves" else [-second, first], -1)
    return torch.addcmul(x * cos, turned, sin)


def adam(way: Way, p: Tensor, g: Tensor, m: Tensor) -> Outputs:
    square = 0.999 * m * m + 0.001 * g * g
    root = (square + 1e-3).sqrt() if way.name == "misplaced epsilon" else square.sqrt() + 1e-3
    return p - way.divide(0.25 * (0.9 * m + 0.1 * g), root)


def matmul(way: Way, a: Tensor, b: Tensor) -> Outputs:
    return way.product(a, b)


def linear_gelu(way: Way, a: Tensor, b: Tensor, bias: Tensor) -> Outputs:
    return gelu(way, way.product(a, b) + bias)


def gated_mlp(way: Way, x: Tensor, gate: Tensor, up: Tensor, down: Tensor) -> Outputs:
    return way.product(silu(way, way.product(x, gate)) * way.product(x, up), down)


def attend(way: Way, scores: Tensor, v: Tensor) -> Tensor:
    if way.name != "online":
        return way.product(softmax(way, scores), v)
    top, total = way.log_total(scores)
    return (scores - top).exp().to(way.dtype).float() @ v / total


def attention(way: Way, q: Tensor, k: Tensor, v: Tensor) -> Outputs:
    return attend(way, way.product(q, k.mT) * q.shape[-1] ** -0.5, v)


def causal_attention(way: Way, q: Tensor, k: Tensor, v: Tensor) -> Outputs:
    hidden = torch.ones(q.shape[-2], k.shape[-2], dtype=torch.bool).triu(2 if way.name == "mask off by one" else 1)
    return attend(way, (way.product(q, k.mT) * q.shape[-1] ** -0.5).masked_fill(hidden, -math.inf), v)


def quantise(way: Way, x: Tensor) -> Outputs:
    scale = way.divide(x.abs().amax(-1, keepdim=True), torch.tensor(127.0))
    y = way.divide(x, scale)
    return (y.trunc() if way.name == "truncation" else y.round()).clamp(-128, 127), scale


def fake_quantise(way: Way, x: Tensor) -> Tensor:
    y, scale = quantise(way, x)
    return y * scale


def add_norm_quantise(way: Way, x: Tensor, other: Tensor, w: Tensor) -> Outputs:
    return quantise(way, way.normalise(x + other, way.mean((x + other) ** 2)) * w)


def cumsum(way: Way, x: Tensor) -> Outputs:
    if way.name == "dropped term":
        return way.running(x.index_fill(-1, torch.tensor(16), 0))
    if way.name != "blocked":
        return way.running(x)
    blocks = [way.running(block) for block in x.split(16, -1)]
    for i in range(1, len(blocks)):
        blocks[i] = blocks[i] + blocks[i - 1][..., -1:]
    return torch.cat(blocks, -1)


def largest(way: Way, x: Tensor, count: int) -> tuple[Tensor, Tensor]:
    order = x.shape[-1] - 1 - x.flip(-1).argsort(dim=-1, descending=True, stable=True)
    chosen = order[..., :count].clone()
    if way.name == "repeated index":
        chosen[..., -1] = chosen[..., -2]
    return x.gather(-1, chosen), chosen


def top_k(way: Way, x: Tensor) -> Outputs:
    return largest(way, x, 8)


def route(way: Way, x: Tensor) -> Outputs:
    weights, experts = largest(way, softmax(way, x), 4)
    return way.divide(weights, weights.sum(-1, keepdim=True)), experts


def index_add(way: Way, base: Tensor, index: Tensor, rows: Tensor) -> Outputs:
    if way.name == "repeated index":
        return base.index_put((index,), base[index] + rows)
    return base + torch.zeros_like(base).index_add(0, index.flip(0), rows.flip(0))


def recurrence(way: Way, x: Tensor, w: Tensor) -> Outputs:
    h = torch.zeros_like(x[0])
    for step in x:
        h = torch.tanh(step + way.product(h, w) / 8)
    return h


def spoilt(way: Way, result: Tensor) -> Tensor:
    """Faults that any kernel may have."""
    result = result.clone()
    if way.name == "dropped tail":
        result[..., -1] = 0
    if way.name == "stale row":
        result[-1] = result[-2]
    if way.name == "narrow result" and result.is_floating_point():
        return (result.half() if way.dtype == torch.float32 else result.bfloat16()).float()
    return result
