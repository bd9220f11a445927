import torch


def mish(x: torch.Tensor) -> torch.Tensor:
    """y = x * tanh(softplus(x))."""
    return torch.nn.functional.mish(x)
