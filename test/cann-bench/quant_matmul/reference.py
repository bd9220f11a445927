from typing import Optional

import torch

_OUTPUT_DTYPES = {None: torch.float16, "float16": torch.float16, "bfloat16": torch.bfloat16}


def quant_matmul(x1: torch.Tensor, x2: torch.Tensor, scale: torch.Tensor, offset: Optional[torch.Tensor] = None,
                 pertoken_scale: Optional[torch.Tensor] = None, bias: Optional[torch.Tensor] = None,
                 output_dtype: Optional[str] = None) -> torch.Tensor:
    """An int8 product, scaled back to floats. An int32 bias enters before the scales, and a float one after."""
    assert x1.dtype == x2.dtype == torch.int8, f"expected int8, got {x1.dtype} and {x2.dtype}"
    out = torch.matmul(x1.double(), x2.double())  # exact, where float32 would not be
    if bias is not None and not bias.is_floating_point():
        out = out + bias.double()
    out = out * scale.double()
    if offset is not None:
        out = out + offset.double()
    if pertoken_scale is not None:
        out = out * pertoken_scale.double().unsqueeze(-1)
    if bias is not None and bias.is_floating_point():
        out = out + bias.double()
    out = out.to(_OUTPUT_DTYPES[output_dtype])
    return out
