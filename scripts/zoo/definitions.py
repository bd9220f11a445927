"""The zoo's operators, as their users would write them. opsrun reads this file, and PyTorch runs it."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def rms_norm(x: Tensor, w: Tensor) -> Tensor:
    h = x.float()
    return (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-5) * w.float()).to(x.dtype)


def rms_norm_in_two_steps(x: Tensor, w: Tensor) -> Tensor:
    h = x.float()
    return w * (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-5)).to(x.dtype)


def layer_norm(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], w, b, 1e-5)


def variance(x: Tensor) -> Tensor:
    return x.float().var(-1).to(x.dtype)


def row_sum(x: Tensor) -> Tensor:
    return x.sum(-1)


def softmax(x: Tensor) -> Tensor:
    return torch.softmax(x, -1)


def log_softmax(x: Tensor) -> Tensor:
    return torch.log_softmax(x, -1)


def log_sum_exp(x: Tensor) -> Tensor:
    return torch.logsumexp(x.float(), -1)


def cross_entropy(x: Tensor, target: Tensor) -> Tensor:
    return F.cross_entropy(x.float(), target, reduction="none")


def gelu(x: Tensor) -> Tensor:
    return F.gelu(x)


def swiglu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return F.silu(gate) * up


def softplus(x: Tensor) -> Tensor:
    return F.softplus(x)


def rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.float().chunk(2, -1)
    return (x.float() * cos.float() + torch.cat([-second, first], -1) * sin.float()).to(x.dtype)


def adam(p: Tensor, g: Tensor, m: Tensor) -> Tensor:
    moment = 0.9 * m.float() + 0.1 * g.float()
    square = 0.999 * m.float() ** 2 + 0.001 * g.float() ** 2
    return (p.float() - 0.25 * moment / (square.sqrt() + 1e-3)).to(p.dtype)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    return a @ b


def linear_gelu(a: Tensor, b: Tensor, bias: Tensor) -> Tensor:
    return F.gelu(F.linear(a, b.T, bias))


def gated_mlp(x: Tensor, gate: Tensor, up: Tensor, down: Tensor) -> Tensor:
    return (F.silu(x @ gate) * (x @ up)) @ down


def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return F.scaled_dot_product_attention(q, k, v)


def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = q.float() @ k.float().mT / math.sqrt(q.shape[-1])
    hidden = torch.ones(q.shape[-2], k.shape[-2], dtype=torch.bool).triu(1)
    return scores.masked_fill(hidden, -math.inf).softmax(-1).to(v.dtype) @ v


def quantise(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = x.float().abs().amax(-1, keepdim=True) / 127
    y = (x.float() / scale).round().clamp(-128, 127).to(torch.int8)
    return y, scale


def fake_quantise(x: Tensor) -> Tensor:
    y, scale = quantise(x)
    return (y.float() * scale).to(x.dtype)


def add_norm_quantise(x: Tensor, other: Tensor, w: Tensor) -> tuple[Tensor, Tensor]:
    total = x.float() + other.float()
    y, scale = quantise(total * torch.rsqrt(total.pow(2).mean(-1, keepdim=True) + 1e-5) * w.float())
    return y, scale


def cumsum(x: Tensor) -> Tensor:
    return x.cumsum(-1)


def top_k(x: Tensor) -> tuple[Tensor, Tensor]:
    values, indices = x.topk(8)
    return values, indices


def route(x: Tensor) -> tuple[Tensor, Tensor]:
    weights, experts = x.float().softmax(-1).topk(4)
    weights = weights / weights.sum(-1, keepdim=True)
    return weights, experts


def index_add(base: Tensor, index: Tensor, rows: Tensor) -> Tensor:
    return base.float().index_add(0, index, rows.float()).to(base.dtype)


def recurrence(x: Tensor, w: Tensor) -> Tensor:
    h = torch.zeros_like(x[0], dtype=torch.float32)
    for step in range(x.shape[0]):
        h = torch.tanh(x[step].float() + h @ w.float() / 8)
    return h.to(x.dtype)
