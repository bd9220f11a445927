import torch
import torch.nn.functional as F


def group_norm(x: torch.Tensor, gamma: torch.Tensor, beta: torch.Tensor, num_groups: int,
               epsilon: float = 1e-5) -> torch.Tensor:
    """Normalises each sample over each run of C / num_groups channels, then scales and shifts each channel."""
    if x.shape[1] % num_groups:
        raise ValueError("{} groups do not divide {} channels".format(num_groups, x.shape[1]))
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    y = F.group_norm(x.to(compute_dtype), num_groups, gamma.to(compute_dtype), beta.to(compute_dtype), eps=epsilon)
    return y.to(x.dtype)
