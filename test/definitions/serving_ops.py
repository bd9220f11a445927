"""References for a serving engine's custom kernels: out-parameters, writes in place, and flat token axes."""
from __future__ import annotations

import unittest

import torch
import torch.nn.functional as F

DTYPES = [torch.half, torch.bfloat16, torch.float]
INT8 = torch.iinfo(torch.int8)


def silu_and_mul(out: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    d = x.shape[-1] // 2
    out.copy_(F.silu(x[..., :d]) * x[..., d:])
    return out


def gelu_and_mul(x: torch.Tensor, approximate: str = "none") -> torch.Tensor:
    d = x.shape[-1] // 2
    out = torch.empty(x.shape[:-1] + (d, ), dtype=x.dtype, device=x.device)
    gate, up = x.split([d, d], dim=-1)
    torch.mul(F.gelu(gate, approximate=approximate), up, out=out)
    return out


def clamped_swiglu(x, alpha: float = 1.702, limit: float = 1.5):
    gate, up = x[..., ::2], x[..., 1::2]
    gate = gate.clamp(min=None, max=limit)
    up = up.clamp(min=-limit, max=limit)
    return (up + 1) * (gate * torch.sigmoid(gate * alpha))


def fused_add_rms_norm(x: torch.Tensor, residual: torch.Tensor | None, weight: torch.Tensor,
                       epsilon: float) -> torch.Tensor | tuple[torch.Tensor, torch.Tensor]:
    wide = x.to(torch.float32, copy=True)
    if residual is not None:
        wide.add_(residual)
        residual.copy_(wide)
    wide.mul_(wide.pow(2).mean(dim=-1, keepdim=True).add_(epsilon).rsqrt_())
    x[:] = wide.to(x.dtype) * weight
    if residual is None:
        return x
    else:
        return x, residual


def _rotate(x, cos, sin, is_neox_style):
    cos = cos.unsqueeze(-2).to(x.dtype)
    sin = sin.unsqueeze(-2).to(x.dtype)
    x1, x2 = torch.chunk(x, 2, dim=-1) if is_neox_style else (x[..., ::2], x[..., 1::2])
    o1 = x1 * cos - x2 * sin
    o2 = x2 * cos + x1 * sin
    x1.copy_(o1)
    x2.copy_(o2)


def rotary_embedding(positions, query, key, cos_sin_cache, head_size: int, is_neox_style: bool):
    """Rotates the start of each head, in place."""
    num_tokens = positions.numel()
    rotary_dim = cos_sin_cache.size(1)
    cos, sin = cos_sin_cache.index_select(0, positions.flatten()).chunk(2, dim=-1)
    for tensor in (query, key):
        heads = tensor.view(num_tokens, -1, head_size)
        _rotate(heads[..., :rotary_dim], cos, sin, is_neox_style)
    return query, key


def dynamic_per_token_quant(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    token_max, _ = x.abs().max(dim=-1)
    scales = (token_max.to(torch.float32) / INT8.max)[:, None]
    quantized = (x.to(torch.float32) / scales).round().clamp(INT8.min, INT8.max).to(torch.int8)
    return quantized, scales


def asymmetric_group_quant(w, group_size=4, num_bits=4):
    size_n, size_k = w.shape
    assert size_k % group_size == 0, f"{size_k=} is not a multiple of {group_size=}"
    top = 2**num_bits - 1
    groups = w.float().reshape(-1, group_size)
    high = torch.max(groups, 1, keepdim=True).values
    low = torch.min(groups, 1, keepdim=True).values
    scale = (high - low).clamp(min=1e-5) / top
    zero = torch.round(-low / scale).clamp_(0, top).int()
    w_q = torch.clamp(torch.round(groups / scale).int() + zero, 0, top)
    return w_q.reshape(size_n, size_k).to(torch.uint8), scale.view(size_n, -1), zero.view(size_n, -1)


def awq_dequantize(qweight, scales, group_size: int):
    shifts = torch.arange(0, 32, 4, device=qweight.device)
    nibbles = torch.bitwise_right_shift(qweight[:, :, None], shifts[None, None, :]).to(torch.int8)
    nibbles = nibbles[:, :, [0, 4, 1, 5, 2, 6, 3, 7]].view(qweight.shape[0], -1) & 0xF
    return (nibbles - 8) * scales.repeat_interleave(group_size, dim=0)


def scaled_mm(a, b, scale_a, scale_b, out_dtype, bias=None):
    output = scale_a * torch.mm(a.to(dtype=torch.float32), b.to(dtype=torch.float32)) * scale_b.T
    output = output.to(out_dtype)
    return output if bias is None else output + bias


def reshape_and_cache(key, value, key_cache, value_cache, slot_mapping):
    block_size = key_cache.shape[1]
    blocks = torch.div(slot_mapping, block_size, rounding_mode="floor")
    key_cache[blocks, slot_mapping % block_size] = key
    value_cache.view(-1, *value.shape[1:]).index_copy_(0, slot_mapping, value)
    return key_cache, value_cache


def paged_attention(output, query, key_cache, value_cache, block_tables, seq_lens, scale):
    num_heads, head_size = query.shape[1:]
    block_size = key_cache.shape[1]
    for i, seq_len in enumerate(seq_lens.cpu().tolist()):
        blocks = block_tables[i, :(seq_len + block_size - 1) // block_size].long()
        k = key_cache[blocks].view(-1, num_heads, head_size)[:seq_len]
        v = value_cache[blocks].view(-1, num_heads, head_size)[:seq_len]
        weights = scale * torch.einsum("hd,khd->hk", query[i], k).float()
        weights = torch.softmax(weights, dim=-1).to(v.dtype)
        output[i].copy_(torch.einsum("hk,khd->hd", weights, v), non_blocking=True)
    return output


def varlen_attention(q, k, v, cu_seqlens, window: int | None = None):
    outputs = []
    for i in range(len(cu_seqlens) - 1):
        start, end = cu_seqlens[i].item(), int(cu_seqlens[i + 1])
        n = end - start
        scores = torch.einsum("qhd,khd->hqk", q[start:end] * q.shape[-1]**-0.5, k[start:end]).float()
        hidden = torch.triu(torch.ones(n, n), diagonal=1).bool()
        if window:
            hidden |= torch.ones(n, n).triu(diagonal=1 - window).bool().logical_not()
        scores.masked_fill_(hidden, float("-inf"))
        outputs += [torch.einsum("hqk,khd->qhd", scores.softmax(-1).to(v.dtype), v[start:end])]
    return torch.cat(outputs, dim=0)


def merge_attn_states(prefix_output, prefix_lse, suffix_output, suffix_lse):
    prefix_lse[prefix_lse > 1.5] = -torch.inf
    max_lse = torch.maximum(prefix_lse, suffix_lse)
    p, s = torch.exp(prefix_lse - max_lse), torch.exp(suffix_lse - max_lse)
    output_lse = torch.log(p + s) + max_lse
    p_scale = torch.transpose(p / (p + s), 0, 1).unsqueeze(2)
    s_scale = torch.transpose(s / (p + s), 0, 1).unsqueeze(2)
    output = (prefix_output * p_scale + suffix_output * s_scale).to(prefix_output.dtype)
    return output, output_lse


def grouped_topk(gating_output, topk: int, num_expert_group: int, topk_group: int, renormalize=True):
    scores = gating_output.float().sigmoid()
    num_token = scores.size(0)
    group_scores = scores.view(num_token, num_expert_group, -1).max(dim=-1).values
    best_groups = torch.topk(group_scores, k=topk_group, dim=-1)[1]
    group_mask = torch.zeros_like(group_scores)
    group_mask.scatter_(1, best_groups, 1)
    allowed = group_mask.unsqueeze(-1).expand(-1, -1, scores.size(-1) // num_expert_group).reshape(num_token, -1)
    topk_weights, topk_ids = scores.masked_fill(~allowed.bool(), 0.0).topk(topk, dim=-1)
    if renormalize:
        topk_weights = topk_weights / topk_weights.sum(dim=-1, keepdim=True)
    return topk_weights.to(torch.float32), topk_ids.to(torch.int32)


def moe_permute(hidden_states, topk_ids, num_experts: int):
    flat_ids = topk_ids.view(-1).long()
    order = flat_ids.argsort(stable=True)
    counts = torch.zeros(num_experts, dtype=torch.int32)
    counts.scatter_add_(0, flat_ids, torch.ones_like(flat_ids, dtype=torch.int32))
    offsets = F.pad(counts.cumsum(0), (1, 0))
    inverse = torch.empty_like(order)
    inverse[order] = torch.arange(order.numel())
    return hidden_states[order // topk_ids.shape[1]], offsets, inverse


def fused_experts(a, w1, w2, topk_weight, topk_ids):
    out = torch.zeros_like(a)
    for expert in range(w1.shape[0]):
        share = (topk_weight * (topk_ids == expert)).sum(dim=1, keepdim=True)
        out += share * (gelu_and_mul(a @ w1[expert].transpose(0, 1)) @ w2[expert].transpose(0, 1))
    return out


def masked_experts(a, w, topk_weight, topk_ids):
    """Each expert sees only its own tokens, so the shapes follow the routing."""
    tokens, width = a.shape
    topk = topk_ids.shape[1]
    a = a.view(tokens, -1, width).repeat(1, topk, 1).reshape(-1, width)
    out = torch.zeros(tokens * topk, w.shape[1], dtype=a.dtype, device=a.device)
    topk_ids = topk_ids.view(-1)
    for i in range(w.shape[0]):
        mask = topk_ids == i
        if mask.sum():
            out[mask] = F.relu(a[mask] @ w[i].T)
    return (out.view(tokens, -1, w.shape[1]) * topk_weight.view(tokens, -1, 1)).sum(dim=1)


def apply_top_k_top_p(logits, k, p):
    ordered, order = logits.float().sort(dim=-1, descending=False)
    threshold = ordered.gather(1, (ordered.size(1) - k.to(torch.long)).unsqueeze(dim=1))
    ordered.masked_fill_(ordered < threshold, -float("inf"))
    dropped = ordered.softmax(dim=-1).cumsum(dim=-1) <= 1 - p.unsqueeze(dim=1)
    dropped[:, -1] = False  # One always stays.
    ordered.masked_fill_(dropped, -float("inf"))
    return torch.empty_like(ordered).scatter_(dim=-1, index=order, src=ordered)


def causal_conv1d_update(x, conv_state, weight, bias=None):
    conv_state.copy_(torch.roll(conv_state, shifts=-1, dims=-1))
    conv_state[:, :, -1] = x
    out = torch.sum(conv_state * weight, dim=-1)
    if bias is not None:
        out += bias
    return F.silu(out), conv_state


class Shapes(unittest.TestCase):
    @torch.inference_mode()
    def test_silu_and_mul(self) -> None:
        for dtype in DTYPES:
            with self.assertRaises(RuntimeError):
                silu_and_mul(torch.empty(7, 512), torch.randn(7, 512, dtype=dtype))
