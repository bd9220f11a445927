from typing import Tuple

import torch


def cummin(input: torch.Tensor, dim: int) -> Tuple[torch.Tensor, torch.Tensor]:
    """The running minimum along `dim`, and the last position that holds it."""
    result = torch.cummin(input, dim=dim)
    return result.values, result.indices
