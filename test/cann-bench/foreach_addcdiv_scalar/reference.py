from typing import List

import torch


def foreach_addcdiv_scalar(x1: List[torch.Tensor], x2: List[torch.Tensor], x3: List[torch.Tensor],
                           scalar: float) -> List[torch.Tensor]:
    """y[i] = x1[i] + (x2[i] / x3[i]) * scalar."""
    assert len(x1) == len(x2) == len(x3), f"the lists have {len(x1)}, {len(x2)} and {len(x3)} members"
    input_dtype = x1[0].dtype if x1 else torch.float32
    compute_dtype = torch.promote_types(input_dtype, torch.float32)
    y = []
    for base, numerator, denominator in zip(x1, x2, x3):
        quotient = numerator.to(compute_dtype) / denominator.to(compute_dtype)
        y.append((base.to(compute_dtype) + quotient * scalar).to(input_dtype))
    return y
