from typing import Optional, Tuple

import torch
import torch.nn.functional as F


def dequant_swiglu_quant(x: torch.Tensor, weight_scale: Optional[torch.Tensor] = None,
                         activation_scale: Optional[torch.Tensor] = None, quant_scale: Optional[torch.Tensor] = None,
                         activate_left: bool = False) -> Tuple[torch.Tensor, torch.Tensor]:
    """Scales an int32 x back to floats, gates one half by the other, and quantises each row to int8."""
    if x.dtype == torch.int32:
        assert weight_scale is not None and activation_scale is not None, "an int32 x needs both of its scales"
        d = x.to(weight_scale.dtype) * weight_scale * activation_scale.reshape(-1, 1)
    else:
        assert weight_scale is None and activation_scale is None, "a float x has no scales"
        d = x.to(torch.promote_types(x.dtype, torch.float32))
    left, right = d.chunk(2, dim=-1)
    v = F.silu(left) * right if activate_left else F.silu(right) * left
    if quant_scale is not None:
        v = v * quant_scale
    scale = (v.abs().amax(dim=-1) / 127.0).clamp_min(1e-12)
    y = (v / scale.unsqueeze(-1)).nan_to_num(0.0).round().clamp(-128, 127).to(torch.int8)
    return y, scale
