import math
from typing import Sequence, Tuple

import torch
import torch.nn.functional as F


def _same_padding(size: int, extent: int, stride: int) -> Tuple[int, int]:
    total = max((math.ceil(size / stride) - 1) * stride + extent - size, 0)
    return total // 2, total - total // 2


def dilation_2d(x: torch.Tensor, filter: torch.Tensor, strides: Sequence[int], rates: Sequence[int],
                padding_mode: str = "SAME", pads: Sequence[int] = (0, 0, 0, 0), ceil_mode: bool = False,
                data_format: str = "NHWC") -> torch.Tensor:
    """Grey-scale dilation: the maximum of x [N, H, W, C] plus filter [Kh, Kw, C] over each window. Padding is -inf."""
    if data_format != "NHWC" or padding_mode.upper() not in ("SAME", "VALID") or any(pads):
        raise NotImplementedError("only NHWC, with SAME or VALID and no pads")
    batch, height, width, channels = x.shape
    kernel_h, kernel_w, _ = filter.shape
    (_, stride_h, stride_w, _), (_, rate_h, rate_w, _) = strides, rates
    extent_h, extent_w = (kernel_h - 1) * rate_h + 1, (kernel_w - 1) * rate_w + 1

    image = x.permute(0, 3, 1, 2)
    if padding_mode.upper() == "SAME":
        image = F.pad(image, _same_padding(width, extent_w, stride_w) + _same_padding(height, extent_h, stride_h),
                      value=float("-inf"))
    out_h = (image.shape[2] - extent_h) // stride_h + 1
    out_w = (image.shape[3] - extent_w) // stride_w + 1
    patches = F.unfold(image, (kernel_h, kernel_w), dilation=(rate_h, rate_w), stride=(stride_h, stride_w))
    patches = patches.view(batch, channels, kernel_h * kernel_w, out_h, out_w)
    taps = filter.permute(2, 0, 1).reshape(1, channels, -1, 1, 1)
    return (patches + taps).amax(dim=2).permute(0, 2, 3, 1).contiguous()
