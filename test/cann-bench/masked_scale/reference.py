import torch


def masked_scale(x: torch.Tensor, mask: torch.Tensor, scale: float = 1.0) -> torch.Tensor:
    """y = x * mask * scale. The mask is a number, not a predicate."""
    assert x.shape == mask.shape, f"x is {tuple(x.shape)}, but mask is {tuple(mask.shape)}"
    compute_dtype = torch.float64 if x.dtype == torch.float64 else torch.float32
    y = x.to(compute_dtype) * mask.to(dtype=compute_dtype, device=x.device) * scale
    return y.to(x.dtype)
