from typing import Tuple

import torch


def top_k(x: torch.Tensor, k: int, dim: int, largest: bool = True) -> Tuple[torch.Tensor, torch.Tensor]:
    """The k largest or smallest along `dim`, best first, and their positions."""
    y, idx = torch.topk(x, k=k, dim=dim, largest=largest, sorted=True)
    return y, idx
