from typing import Optional

import torch


def weight_quant_batch_matmul(x: torch.Tensor, weight: torch.Tensor, antiquantScale: torch.Tensor,
                              antiquantOffset: Optional[torch.Tensor] = None,
                              bias: Optional[torch.Tensor] = None) -> torch.Tensor:
    """y = x @ ((weight + offset) * scale) + bias. The weight is rebuilt in x's dtype, and the sums are wider."""
    restored = weight.to(x.dtype)
    if antiquantOffset is not None:
        restored = restored + antiquantOffset
    restored = restored * antiquantScale
    sum_dtype = torch.float64 if x.dtype == torch.float64 else torch.float32
    y = x.to(sum_dtype) @ restored.to(sum_dtype)
    if bias is not None:
        y = y + bias.to(sum_dtype)
    return y.to(x.dtype)
