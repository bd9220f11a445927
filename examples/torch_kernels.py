"""Kernels for torch_ops.py's rms_norm, written as an NPU's would be: a block of 32 bytes at a time."""

import torch
from torch import Tensor


def normalised(x: Tensor, gamma: Tensor, squares: Tensor, epsilon: float) -> Tensor:
    return (x.float() * torch.rsqrt(squares / x.shape[-1] + epsilon) * gamma).to(x.dtype)


def sum_of_squares(x: Tensor, length: int) -> Tensor:
    return x[..., :length].float().square().sum(-1, keepdim=True)


def rms_norm(x: Tensor, gamma: Tensor, epsilon: float) -> Tensor:
    """The bug: after one or more whole blocks, a partial one is left out of the sum."""
    block, width = 32 // x.element_size(), x.shape[-1]
    return normalised(x, gamma, sum_of_squares(x, max(width // block, 1) * block), epsilon)


def rms_norm_fixed(x: Tensor, gamma: Tensor, epsilon: float) -> Tensor:
    return normalised(x, gamma, sum_of_squares(x, x.shape[-1]), epsilon)
