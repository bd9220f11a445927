from typing import Tuple

import torch


def _rotate(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, mode: str) -> torch.Tensor:
    wide = x.to(cos.dtype)
    if mode == "interleaved":
        a, b = wide[..., 0::2], wide[..., 1::2]
        rotated = torch.stack([a * cos - b * sin, b * cos + a * sin], dim=-1).flatten(-2)
    else:
        a, b = wide.chunk(2, dim=-1)
        rotated = torch.cat([a * cos - b * sin, b * cos + a * sin], dim=-1)
    return rotated.type_as(x)


def apply_rotary_pos_emb(query: torch.Tensor, key: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, layout: int = 0,
                         rotaryMode: str = "half") -> Tuple[torch.Tensor, torch.Tensor]:
    """Rotary position embedding.

    Args:
        query, key: [B, S, N, D] with layout 0, or [B, N, S, D] with layout 1.
        cos, sin: [S, D/2] or [B, S, D/2].
    """
    assert rotaryMode in {"half", "interleaved"}, f"unknown rotaryMode: {rotaryMode}"
    compute_dtype = torch.float64 if query.dtype == torch.float64 else torch.float32

    def over_heads(table):
        if table.dim() == 2:
            table = table.unsqueeze(0)
        return table.unsqueeze(2 if layout == 0 else 1).to(compute_dtype)

    cos, sin = over_heads(cos), over_heads(sin)
    query_out = _rotate(query, cos, sin, rotaryMode)
    key_out = _rotate(key, cos, sin, rotaryMode)
    return query_out, key_out
