from typing import Optional, Tuple

import torch


def moe_gating_top_k_softmax(x: torch.Tensor, finished: Optional[torch.Tensor] = None,
                             k: int = 1) -> Tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The k most probable experts of each row. A finished row names the expert E, which does not exist."""
    *leading, experts = x.shape
    probabilities = torch.softmax(x, dim=-1, dtype=torch.promote_types(x.dtype, torch.float32))
    y, expert_idx = torch.topk(probabilities, k, dim=-1, largest=True, sorted=True)
    if finished is not None:
        expert_idx = expert_idx.masked_fill(finished.bool().unsqueeze(-1).expand_as(expert_idx), experts)
    rows = x.shape[:-1].numel()
    row_idx = torch.arange(rows * k, dtype=torch.int32, device=x.device).reshape(k, rows).t().reshape(*leading, k)
    return y.to(x.dtype), expert_idx.int(), row_idx.contiguous()
