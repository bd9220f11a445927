import torch


def gather(x: torch.Tensor, index: torch.Tensor, dim: int = 0) -> torch.Tensor:
    """y[p] = x[p with coordinate `dim` replaced by index[p]]."""
    assert x.ndim == index.ndim, "x and index must have the same rank"
    if index.dtype != torch.int64:
        index = index.long()
    return torch.gather(x, dim, index)
