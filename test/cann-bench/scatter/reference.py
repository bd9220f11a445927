from typing import Optional

import torch

_REDUCTIONS = {"add": "sum", "multiply": "prod", "amin": "amin", "amax": "amax"}


def scatter(data: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, dim: int,
            reduce: Optional[str] = None) -> torch.Tensor:
    """A copy of data, with updates written or combined at `indices` along `dim`."""
    compute_dtype = torch.float32 if data.dtype in (torch.float16, torch.bfloat16) else data.dtype
    y = data.to(compute_dtype).clone()
    if reduce is None or reduce == "update":
        y.scatter_(dim, indices.long(), updates.to(compute_dtype))
    elif reduce in _REDUCTIONS:
        y.scatter_reduce_(dim, indices.long(), updates.to(compute_dtype), reduce=_REDUCTIONS[reduce], include_self=True)
    else:
        raise ValueError(f"reduce must be one of {list(_REDUCTIONS)}, not {reduce!r}")
    return y.to(data.dtype)
