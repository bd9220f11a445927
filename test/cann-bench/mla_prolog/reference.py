from typing import Tuple

import torch


def _rms_norm(x: torch.Tensor, gamma: torch.Tensor, epsilon: float) -> torch.Tensor:
    return gamma * x / torch.sqrt(torch.mean(x ** 2, dim=-1, keepdim=True) + epsilon)


def _rope(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    first, second = x.chunk(2, dim=-1)
    return x * cos + torch.cat((-second, first), dim=-1) * sin


def mla_prolog(token_x: torch.Tensor, w_dq: torch.Tensor, w_uq_qr: torch.Tensor, w_uk: torch.Tensor,
               w_dkv_kr: torch.Tensor, rmsnorm_gamma_cq: torch.Tensor, rmsnorm_gamma_ckv: torch.Tensor,
               rope_sin: torch.Tensor, rope_cos: torch.Tensor, n_heads: int, rmsnorm_epsilon_cq: float = 1e-5,
               rmsnorm_epsilon_ckv: float = 1e-5) -> Tuple[torch.Tensor, ...]:
    """The projections that come before MLA, with no rounding between steps: query, query_rope, c_kv and k_rope."""
    B, S, _ = token_x.shape
    _, D, C = w_uk.shape
    compute_dtype = torch.promote_types(token_x.dtype, torch.float32)

    def wide(t: torch.Tensor) -> torch.Tensor:
        return t.to(compute_dtype)

    x, cos, sin = wide(token_x), wide(rope_cos), wide(rope_sin)
    c_q = _rms_norm(x @ wide(w_dq), wide(rmsnorm_gamma_cq), rmsnorm_epsilon_cq)
    heads = (c_q @ wide(w_uq_qr)).view(B, S, n_heads, -1)
    query = torch.einsum("bsnd,ndc->bsnc", heads[..., :D], wide(w_uk))
    query_rope = _rope(heads[..., D:], cos.unsqueeze(2), sin.unsqueeze(2))

    latent = x @ wide(w_dkv_kr)
    c_kv = _rms_norm(latent[..., :C], wide(rmsnorm_gamma_ckv), rmsnorm_epsilon_ckv)
    k_rope = _rope(latent[..., C:], cos, sin)
    return tuple(t.to(token_x.dtype).contiguous() for t in (query, query_rope, c_kv, k_rope))
