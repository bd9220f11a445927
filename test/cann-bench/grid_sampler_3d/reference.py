import torch
import torch.nn.functional as F


def grid_sampler_3d(x: torch.Tensor, grid: torch.Tensor, interpolation_mode: str = "bilinear",
                    padding_mode: str = "zeros", align_corners: bool = False) -> torch.Tensor:
    """Samples x [N, C, D, H, W] at grid [N, Do, Ho, Wo, 3], whose last axis is ordered (W, H, D)."""
    assert x.dim() == 5 and grid.dim() == 5 and grid.shape[-1] == 3
    input_dtype = x.dtype
    if input_dtype is torch.float16:
        x, grid = x.float(), grid.float()
    y = F.grid_sample(x, grid, mode=interpolation_mode, padding_mode=padding_mode, align_corners=align_corners)
    return y.to(input_dtype)
