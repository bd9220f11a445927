import math

import torch

try:
    from torchvision.ops import roi_align as _torchvision_roi_align
except ImportError:
    _torchvision_roi_align = None


def _neighbours(start: float, extent: float, bins: int, samples: int, size: int, dtype: torch.dtype):
    """For each sample along one axis: the cells on either side, and the upper one's weight."""
    position = start + (torch.arange(bins * samples, dtype=dtype) + 0.5) * (extent / bins / samples)
    position = position.clamp(0, size - 1)
    low = position.floor()
    return low.long(), (low.long() + 1).clamp(max=size - 1), position - low


def _stand_in(x, boxes, output_size, spatial_scale, sampling_ratio, aligned):
    _, channels, height, width = x.shape
    out_h, out_w = output_size
    y = x.new_zeros(len(boxes), channels, out_h, out_w)
    for r, (batch, *corners) in enumerate(boxes.tolist()):
        left, top, right, bottom = (corner * spatial_scale - (0.5 if aligned else 0.0) for corner in corners)
        extent_h, extent_w = bottom - top, right - left
        if not aligned:
            extent_h, extent_w = max(extent_h, 1.0), max(extent_w, 1.0)
        samples_h = sampling_ratio if sampling_ratio > 0 else math.ceil(extent_h / out_h)
        samples_w = sampling_ratio if sampling_ratio > 0 else math.ceil(extent_w / out_w)
        if samples_h <= 0 or samples_w <= 0:
            continue
        above, below, down = _neighbours(top, extent_h, out_h, samples_h, height, x.dtype)
        before, after, across = _neighbours(left, extent_w, out_w, samples_w, width, x.dtype)
        image = x[int(batch)]
        lines = image[:, above] * (1 - down)[:, None] + image[:, below] * down[:, None]
        points = lines[:, :, before] * (1 - across) + lines[:, :, after] * across
        y[r] = points.view(channels, out_h, samples_h, out_w, samples_w).mean(dim=(2, 4))
    return y


def roi_align(x: torch.Tensor, boxes: torch.Tensor, outputHeight: int, outputWidth: int, spatial_scale: float,
              sampling_ratio: int = -1, aligned: bool = False) -> torch.Tensor:
    """The mean of bilinear samples in each bin of each box (batch, x0, y0, x1, y1), for boxes that lie on the map."""
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    align = _torchvision_roi_align or _stand_in
    y = align(x.to(compute_dtype), boxes.to(compute_dtype), (outputHeight, outputWidth), spatial_scale,
              sampling_ratio, aligned)
    return y.to(x.dtype)
