from typing import Sequence, Tuple

import torch
import torch.nn.functional as F


def grouped_matmul_swiglu_quant(x: torch.Tensor, weight: torch.Tensor, weight_scale: torch.Tensor,
                                x_scale: torch.Tensor, group_list: Sequence[int]) -> Tuple[torch.Tensor, torch.Tensor]:
    """Multiplies each group of int8 rows by its own weight, applies SwiGLU, and quantises each row again."""
    if torch.is_tensor(group_list):
        group_list = group_list.tolist()
    compute_dtype = weight_scale.dtype
    rows, columns = x.shape[0], weight.shape[-1]
    assert group_list[-1] == rows, "the last group must end at the last row"
    y = torch.empty((rows, columns // 2), dtype=torch.int8, device=x.device)
    y_scale = torch.empty(rows, dtype=compute_dtype, device=x.device)
    start = 0
    for group, end in enumerate(group_list):
        if end == start:
            continue
        d = torch.mm(x[start:end].to(compute_dtype), weight[group].to(compute_dtype))
        d.mul_(x_scale[start:end, None]).mul_(weight_scale[group])
        left, right = d.split(columns // 2, dim=-1)
        v = F.silu(left) * right
        scale = v.abs().amax(dim=-1).clamp_min(torch.finfo(torch.float32).tiny) / 127
        y[start:end] = (v / scale[:, None]).nan_to_num(nan=0.0).round().clamp(-128, 127).to(torch.int8)
        y_scale[start:end].copy_(scale)
        start = end
    return y, y_scale
