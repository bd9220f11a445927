from typing import Sequence

import torch
import torch.nn.functional as F


def depthwise_conv_2d(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, kernelSize: Sequence[int],
                      stride: Sequence[int], padding: Sequence[int], dilation: Sequence[int],
                      groups: int) -> torch.Tensor:
    """Convolves each channel of x [N, C, H, W] with its own weight [C, Kh, Kw]. Padding is multiplied like data."""
    assert groups == x.size(1), f"groups ({groups}) must equal the channels ({x.size(1)})"
    assert list(weight.shape[1:]) == list(kernelSize), "kernelSize must repeat the weight's shape"
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    padded = F.pad(x.to(compute_dtype), (padding[1], padding[1], padding[0], padding[0]))
    y = F.conv2d(padded, weight.unsqueeze(1).to(compute_dtype), bias.to(compute_dtype), stride=stride,
                 dilation=dilation, groups=groups)
    return y.to(x.dtype)
