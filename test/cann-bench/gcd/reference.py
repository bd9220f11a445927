import torch


def gcd(x1: torch.Tensor, x2: torch.Tensor) -> torch.Tensor:
    """The greatest common divisor of the magnitudes, wrapped into the inputs' dtype."""
    a, b = torch.broadcast_tensors(x1, x2)
    # In int64, where the magnitude of a narrower dtype's least value fits.
    return torch.gcd(a.long(), b.long()).to(x1.dtype)
