import math

import torch


def exp(x: torch.Tensor, base: float = -1.0, scale: float = 1.0, shift: float = 0.0) -> torch.Tensor:
    """y = base ** (scale * x + shift), where a base that is not positive means e."""
    input_dtype = x.dtype
    if input_dtype in (torch.float16, torch.bfloat16):
        x = x.float()
    exponent = scale * x + shift
    if base > 0:
        exponent = exponent * math.log(base)
    return exponent.exp_().to(input_dtype)
