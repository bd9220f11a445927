import torch
import torch.nn.functional as F


def rms_norm(x: torch.Tensor, gamma: torch.Tensor, epsilon: float = 1e-6) -> torch.Tensor:
    """y = gamma * x / sqrt(mean(x ** 2) + epsilon), along the last axis."""
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    return F.rms_norm(x.to(compute_dtype), gamma.shape, gamma.to(compute_dtype), eps=epsilon).to(x.dtype)
