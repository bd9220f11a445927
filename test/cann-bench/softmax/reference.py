import torch


def softmax(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    """exp(x - max x) over its sum, along `dim`."""
    return torch.nn.functional.softmax(x, dim=dim)
