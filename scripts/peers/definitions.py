"""Fused operators as users write them. opsrun reads this text, and PyTorch runs it."""

import torch
import torch.nn.functional as F


def softmax(x):
    return torch.softmax(x, dim=-1)


def rms_norm(x, gamma, epsilon=1e-6):
    wide = x.float()
    y = (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + epsilon) * gamma.float()).to(x.dtype)
    return y


def swiglu(gate, up):
    return F.silu(gate) * up


def add_rms_norm_quant(x1, x2, gamma, epsilon=1e-6):
    total = x1.float() + x2.float()
    n = total * torch.rsqrt(total.pow(2).mean(-1, keepdim=True) + epsilon) * gamma.float()
    scale = n.abs().amax(-1) / 127
    y = (n / scale.unsqueeze(-1)).round().clamp(-128, 127).to(torch.int8)
    return y, scale
