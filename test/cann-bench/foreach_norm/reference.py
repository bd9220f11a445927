from typing import List

import torch


def foreach_norm(x: List[torch.Tensor], scalar: float) -> List[torch.Tensor]:
    """The norm of order `scalar` of each member, over all its elements."""
    if not isinstance(x, (list, tuple)):
        raise TypeError(f"x must be a list of tensors, not {type(x).__name__}")
    wide = [t if t.dtype == torch.float64 else t.float() for t in x]
    return [torch.norm(w, p=scalar).to(t.dtype) for w, t in zip(wide, x)]
