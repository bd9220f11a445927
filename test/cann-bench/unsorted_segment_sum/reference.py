import torch


def unsorted_segment_sum(data: torch.Tensor, segment_ids: torch.Tensor, num_segments: int) -> torch.Tensor:
    """y[s] is the sum of the rows of data whose id is s."""
    sum_dtype = torch.promote_types(data.dtype, torch.float32) if data.dtype.is_floating_point else data.dtype
    y = torch.zeros((num_segments,) + data.shape[1:], dtype=sum_dtype, device=data.device)
    y.index_add_(0, segment_ids.long(), data.to(sum_dtype))
    return y.to(data.dtype)
