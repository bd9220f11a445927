from typing import List, Optional

import torch
import torch.nn.functional as F


def resize_bilinear(x: torch.Tensor, output_size: Optional[List[int]] = None, align_corners: bool = False,
                    scale_factor: Optional[List[float]] = None) -> torch.Tensor:
    """Resizes the last two axes of x [N, C, H, W], to a size or by a factor, with no antialiasing."""
    if (output_size is None) == (scale_factor is None):
        raise ValueError("give either output_size or scale_factor")
    wide = x.float() if x.element_size() < 4 else x
    y = F.interpolate(wide, size=output_size, scale_factor=scale_factor, mode="bilinear", align_corners=align_corners)
    return y.to(x.dtype)
