from typing import Optional, Tuple

import torch


def moe_re_routing(tokens: torch.Tensor, expert_token_num_per_rank: torch.Tensor,
                   per_token_scales: Optional[torch.Tensor] = None, expert_token_num_type: int = 1,
                   idx_type: int = 0) -> Tuple[torch.Tensor, ...]:
    """Reorders blocks of tokens from (rank, expert) order to (expert, rank) order."""
    if expert_token_num_type != 1 or idx_type != 0:
        raise NotImplementedError("only expert_token_num_type 1 and idx_type 0")
    ranks, experts = expert_token_num_per_rank.shape
    counts = expert_token_num_per_rank.flatten().long()
    assert counts.sum().item() == tokens.shape[0], "the counts must add up to the number of tokens"
    starts = torch.cumsum(counts, dim=0) - counts

    sources = []
    for expert in range(experts):
        for rank in range(ranks):
            start, count = int(starts[rank * experts + expert]), expert_token_num_per_rank[rank, expert].item()
            sources.extend(range(start, start + count))
    permute_token_idx = torch.tensor(sources, dtype=torch.int32, device=tokens.device)

    permute_tokens = tokens.index_select(0, permute_token_idx)
    if per_token_scales is None:
        permute_per_token_scales = torch.zeros(len(tokens), dtype=torch.float32, device=tokens.device)
    else:
        permute_per_token_scales = per_token_scales[permute_token_idx.long()]
    expert_token_num = expert_token_num_per_rank.sum(dim=0).to(expert_token_num_per_rank.dtype)
    return permute_tokens, permute_per_token_scales, permute_token_idx, expert_token_num
