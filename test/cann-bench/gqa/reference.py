import math

import torch


def gqa(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scaleValue: float = -1.0,
        is_causal: bool = False) -> torch.Tensor:
    """Attention of query [B, S, Nq, D] on key and value [B, T, Nk, D]. Consecutive query heads share a key head."""
    _, S, query_heads, D = query.shape
    _, T, key_heads, _ = key.shape
    assert query_heads % key_heads == 0, f"{key_heads} key heads do not divide {query_heads} query heads"
    assert S <= T or not is_causal, "a causal mask needs at least as many keys as queries"
    if scaleValue <= 0:
        scaleValue = 1.0 / math.sqrt(D)
    compute_dtype = torch.promote_types(query.dtype, torch.float32)
    q = query.transpose(1, 2).to(compute_dtype)
    k, v = (t.repeat_interleave(query_heads // key_heads, dim=2).transpose(1, 2).to(compute_dtype)
            for t in (key, value))
    scores = torch.matmul(q, k.transpose(-2, -1)) * scaleValue
    if is_causal:
        future = torch.ones(S, T, dtype=torch.bool, device=query.device).triu(diagonal=T - S + 1)
        scores.masked_fill_(future, float("-inf"))
    return torch.matmul(torch.softmax(scores, dim=-1), v).transpose(1, 2).contiguous().to(query.dtype)
