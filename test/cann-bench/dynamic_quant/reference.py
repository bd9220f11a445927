from typing import Tuple

import torch

INT8 = torch.iinfo(torch.int8)


def dynamic_quant(x: torch.Tensor) -> Tuple[torch.Tensor, torch.Tensor]:
    """Symmetric int8 quantisation, with a scale for each row of the last axis."""
    wide = x if x.dtype == torch.float64 else x.to(torch.float32)
    scale = wide.abs().max(dim=-1, keepdim=True)[0].clamp_min(1e-12) / INT8.max
    quotient = torch.nan_to_num(wide / scale, nan=0.0)
    y = torch.clamp(torch.round(quotient), INT8.min, INT8.max).to(torch.int8)
    return y, scale.squeeze(-1)
