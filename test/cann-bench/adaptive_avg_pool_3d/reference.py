from typing import Sequence

import torch
import torch.nn.functional as F


def adaptive_avg_pool_3d(x: torch.Tensor, output_size: Sequence[int]) -> torch.Tensor:
    """The mean over each of the boxes into which output_size cuts the last three axes."""
    assert len(output_size) == 3, "output_size is [Do, Ho, Wo]"
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    return F.adaptive_avg_pool3d(wide, tuple(output_size)).to(x.dtype)
