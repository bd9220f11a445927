import math

import torch


def mla(q_nope: torch.Tensor, q_rope: torch.Tensor, k_nope: torch.Tensor, k_rope: torch.Tensor, v: torch.Tensor,
        numKVHeads: int = 1, scaleValue: float = -1.0, inputLayout: str = "BSND",
        is_causal: bool = False) -> torch.Tensor:
    """Attention whose queries and keys are each a nope part followed by a rope part."""
    if inputLayout not in ("BSND", "BNSD"):
        raise ValueError(f"unknown inputLayout: {inputLayout}")
    compute_dtype = torch.promote_types(q_nope.dtype, torch.float32)
    q, k, v = [t.to(compute_dtype) for t in (torch.cat([q_nope, q_rope], -1), torch.cat([k_nope, k_rope], -1), v)]
    if inputLayout == "BSND":
        q, k, v = q.permute(0, 2, 1, 3), k.permute(0, 2, 1, 3), v.permute(0, 2, 1, 3)
    B, heads, S, D = q.shape
    T = k.shape[2]
    assert k.shape[1] == numKVHeads and heads % numKVHeads == 0
    assert S <= T or not is_causal, "a causal mask needs at least as many keys as queries"

    scores = q.reshape(B, numKVHeads, -1, S, D) @ k.unsqueeze(2).mT
    scores *= scaleValue if scaleValue > 0 else 1 / math.sqrt(D)
    if is_causal:
        scores.masked_fill_(~torch.tril(torch.ones(S, T, dtype=torch.bool, device=q.device), T - S), -math.inf)
    weights = (scores - scores.amax(dim=-1, keepdim=True)).exp_()
    weights /= weights.sum(dim=-1, keepdim=True)
    y = (weights @ v.unsqueeze(2)).flatten(1, 2)
    if inputLayout == "BSND":
        y = y.permute(0, 2, 1, 3)
    return y.contiguous().to(q_nope.dtype)
