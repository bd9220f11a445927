import torch


def maximum(x1: torch.Tensor, x2: torch.Tensor) -> torch.Tensor:
    """The larger of each pair, or NaN if either is."""
    return torch.maximum(*torch.broadcast_tensors(x1, x2))
