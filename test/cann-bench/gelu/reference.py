import torch
import torch.nn.functional as F


def gelu(x: torch.Tensor, approximate: str = "none") -> torch.Tensor:
    """The Gaussian error linear unit, exact or by its tanh approximation."""
    if approximate not in ("none", "tanh"):
        raise ValueError(f"unknown approximation {approximate!r}")
    # In float64, because PyTorch's narrower kernels give NaN for +inf on some processors.
    return F.gelu(x.double(), approximate=approximate).to(x.dtype)
