from typing import Sequence

import torch


def strided_slice(x: torch.Tensor, begin: Sequence[int], end: Sequence[int], strides: Sequence[int],
                  begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0, shrink_axis_mask: int = 0,
                  new_axis_mask: int = 0) -> torch.Tensor:
    """A copy of the part of x that a NumPy index picks, entry i of which comes from bit i of the masks."""
    assert len(begin) == len(end) == len(strides), "begin, end and strides must have one length"
    index = []
    for i, (first, last, step) in enumerate(zip(begin, end, strides)):
        bit = 1 << i
        if new_axis_mask & bit:
            index.append(None)
        elif ellipsis_mask & bit:
            index.append(Ellipsis)
        elif shrink_axis_mask & bit:
            index.append(first)
        else:
            index.append(slice(None if begin_mask & bit else first, None if end_mask & bit else last, step))
    return x[tuple(index)].clone(memory_format=torch.contiguous_format)
