from typing import Sequence

import torch


def transpose(x: torch.Tensor, perm: Sequence[int]) -> torch.Tensor:
    """Axis i of the result is axis perm[i] of x."""
    if sorted(axis % x.dim() for axis in perm) != list(range(x.dim())):
        raise ValueError(f"{perm} is no permutation of {x.dim()} axes")
    return x.permute(*perm).contiguous()
