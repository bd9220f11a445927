import torch


def sigmoid(x: torch.Tensor) -> torch.Tensor:
    """y = 1 / (1 + exp(-x))."""
    assert x.is_floating_point(), "x must hold floats"
    return torch.sigmoid(x)
