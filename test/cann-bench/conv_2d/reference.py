from typing import Sequence

import torch
import torch.nn.functional as F


def conv_2d(x: torch.Tensor, filter: torch.Tensor, bias: torch.Tensor, strides: Sequence[int], pads: Sequence[int],
            dilations: Sequence[int] = (1, 1)) -> torch.Tensor:
    """Convolves x [N, Ci, H, W] with filter [Co, Ci, Kh, Kw]. pads is [top, bottom, left, right]."""
    top, bottom, left, right = pads
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    # Padding is multiplied like data, which conv2d's own padding does not promise.
    padded = F.pad(x.to(compute_dtype), (left, right, top, bottom))
    y = F.conv2d(padded, filter.to(compute_dtype), bias.to(compute_dtype), stride=tuple(strides),
                 dilation=tuple(dilations))
    return y.to(x.dtype)
