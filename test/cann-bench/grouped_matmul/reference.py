from typing import List, Optional, Sequence

import torch


def grouped_matmul(x: torch.Tensor, weight: torch.Tensor, bias: Optional[torch.Tensor] = None,
                   group_list: Optional[Sequence[int]] = None, split_item: int = 0,
                   transpose_weight: bool = False) -> List[torch.Tensor]:
    """Multiplies each group of rows by its own weight. group_list holds the groups' cumulative ends."""
    ends = group_list.tolist() if isinstance(group_list, torch.Tensor) else [int(end) for end in group_list]
    assert len(ends) == weight.shape[0] and ends[-1] == x.shape[0], "group_list needs an end for each weight, up to M"
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    y = []
    for group, (start, end) in enumerate(zip([0] + ends[:-1], ends)):
        w = weight[group].to(compute_dtype)
        product = torch.matmul(x[start:end].to(compute_dtype), w.t() if transpose_weight else w)
        if bias is not None:
            product += bias[group].to(compute_dtype)
        y.append(product.to(x.dtype))
    if split_item in (2, 3):
        y = [torch.cat(y, dim=0)]
    return y
