from typing import Tuple

import torch


def add_rms_norm_dynamic_quant(x1: torch.Tensor, x2: torch.Tensor, gamma: torch.Tensor,
                               epsilon: float = 1e-6) -> Tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Adds, normalises the sum before it is rounded, and quantises each row to int8."""
    compute_dtype = torch.float64 if x1.dtype == torch.float64 else torch.float32
    total = x1.to(compute_dtype) + x2.to(compute_dtype)
    normed = total / torch.sqrt(total.pow(2).mean(dim=-1, keepdim=True) + epsilon) * gamma.to(compute_dtype)
    scaleOut = normed.abs().amax(dim=-1).clamp(min=1e-12) / 127.0
    quotient = normed / scaleOut[..., None]
    y = quotient.masked_fill_(quotient.isnan(), 0).round_().clamp_(-128, 127).to(torch.int8)
    xOut = total.to(x1.dtype)
    return y, xOut, scaleOut
