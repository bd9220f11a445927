import torch


def sparse_flash_attention(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, sparseIndices: torch.Tensor,
                           scaleValue: float, inputLayout: str = "BSND", is_causal: bool = False) -> torch.Tensor:
    """Attention in which each query sees only the keys listed for it. One that is left with no key gives zeros."""
    assert inputLayout in ("BSND", "BNSD"), "unknown inputLayout: " + inputLayout
    tensors = [query, key, value, sparseIndices]
    q, k, v, listed = [t.transpose(1, 2) for t in tensors] if inputLayout == "BSND" else tensors
    B, heads, S, _ = q.shape
    _, key_heads, T, _ = k.shape
    compute_dtype = torch.promote_types(query.dtype, torch.float32)

    seen = torch.zeros(B, key_heads, S, T, dtype=torch.bool, device=query.device)
    seen.scatter_(-1, listed.long(), True)
    # An unlisted key's value is never read, so it may be anything.
    values = torch.where(seen.unsqueeze(-1), v.to(compute_dtype).unsqueeze(2), 0.0)
    if is_causal:
        seen &= torch.arange(T, device=query.device) <= torch.arange(S, device=query.device)[:, None] + (T - S)
    seen = seen.unsqueeze(2)

    q = q.to(compute_dtype).unflatten(1, (key_heads, heads // key_heads))
    scores = torch.einsum("bngsd,bntd->bngst", q, k.to(compute_dtype)) * scaleValue
    weights = torch.softmax(scores.masked_fill(~seen, float("-inf")), dim=-1)
    y = torch.einsum("bngst,bnstd->bngsd", weights, values)
    y = torch.where(seen.any(dim=-1, keepdim=True), y, torch.zeros_like(y)).flatten(1, 2)
    return (y.transpose(1, 2) if inputLayout == "BSND" else y).contiguous().to(query.dtype)
