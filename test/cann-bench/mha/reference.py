import torch
import torch.nn.functional as F


def mha(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scaleValue: float = -1.0,
        is_causal: bool = False) -> torch.Tensor:
    """Attention of query [B, S, N, D] on key and value [B, T, N, D]. The causal mask is aligned to the bottom right."""
    S, T = query.shape[1], key.shape[1]
    scale = scaleValue if scaleValue > 0 else query.shape[-1] ** -0.5
    q, k, v = map(lambda t: t.to(torch.promote_types(t.dtype, torch.float32)), (query, key, value))
    scores = torch.einsum("bsnd,btnd->bnst", q, k) * scale
    if is_causal:
        assert S <= T, "a causal mask needs at least as many keys as queries"
        i = torch.arange(S, device=query.device).unsqueeze(1)
        j = torch.arange(T, device=query.device).unsqueeze(0)
        scores = scores.masked_fill(j > i + (T - S), -torch.inf)
    return torch.einsum("bnst,btnd->bsnd", F.softmax(scores, dim=-1), v).contiguous().to(query.dtype)
