"""Operators defined in PyTorch. definitions.yaml has a case for each."""

import torch
import torch.nn.functional as F
from torch import Tensor


def rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> Tensor:
    wide = x.float()
    y = wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + epsilon) * gamma
    return y.to(x.dtype)


def add_rms_norm_quant(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    normed = rms_norm(x1.float() + x2.float(), gamma, epsilon)
    scale = normed.abs().amax(-1) / 127
    y = (normed / scale.unsqueeze(-1)).round().clamp(-128, 127).to(torch.int8)
    return y, scale


def swiglu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, dim=-1)
    return F.silu(gate) * up


def rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    middle = x.shape[-1] // 2
    return x * cos + torch.cat((-x[..., middle:], x[..., :middle]), dim=-1) * sin


def attention(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    scores = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    if causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
        scores = scores.masked_fill(future, float("-inf"))
    return scores.softmax(-1).to(v.dtype) @ v


def moe_gating(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    weights, experts = logits.float().softmax(-1).topk(k)
    weights = weights / weights.sum(-1, keepdim=True)
    return weights, experts


def adamw(param: Tensor, grad: Tensor, m: Tensor, v: Tensor, step: int, lr: float = 1e-3,
          decay: float = 0.01) -> tuple[Tensor, Tensor, Tensor]:
    m.mul_(0.9).add_(grad, alpha=0.1)
    v.mul_(0.999).addcmul_(grad, grad, value=0.001)
    param -= lr * (m / (1 - 0.9 ** step) / ((v / (1 - 0.999 ** step)).sqrt() + 1e-8) + decay * param)
    return param, m, v
