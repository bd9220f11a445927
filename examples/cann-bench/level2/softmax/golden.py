"""What `--golden golden.py` runs for the cases beside it."""

import torch


def softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    return torch.softmax(x.float(), dim).to(x.dtype)
