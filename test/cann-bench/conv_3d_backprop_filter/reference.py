from typing import Sequence

import torch
import torch.nn.functional as F


def conv_3d_backprop_filter(x: torch.Tensor, grad: torch.Tensor, strides: Sequence[int], pads: Sequence[int],
                            dilations: Sequence[int], groups: int = 1,
                            filter_size: Sequence[int] = None) -> torch.Tensor:
    """The gradient of a 3-D convolution by its filter. The leading pad of each axis serves both sides."""
    assert filter_size is not None and len(filter_size) == 5, "filter_size is [Co, Ci / groups, Kd, Kh, Kw]"
    front, top, left = pads[::2]
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    padded = F.pad(x.to(compute_dtype), [left, left, top, top, front, front])
    y = F.grad.conv3d_weight(padded, tuple(filter_size), grad.to(compute_dtype), stride=tuple(strides), padding=0,
                             dilation=tuple(dilations), groups=groups)
    return y.to(x.dtype)
