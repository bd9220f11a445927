# coding=utf-8
# flake8: noqa: E203
"""Pieces of a decoder, in the manner of a model file: helpers, annotations, long names and classes beside them."""

import logging
import math
from typing import List, Optional, Tuple, Union

import torch
import torch.nn.functional as F
from torch import nn

try:
    from flash_attn import flash_attn_func
except ImportError:
    flash_attn_func = None

logger = logging.getLogger(__name__)

_CONFIG_FOR_DOC = "DecoderConfig"
IGNORE_INDEX = -100


class DecoderRMSNorm(nn.Module):
    def __init__(self, hidden_size: int, eps: float = 1e-6) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(hidden_size))
        self.variance_epsilon = eps

    def forward(self, hidden_states):
        return rms_norm(hidden_states, self.weight, self.variance_epsilon)

    @property
    def description(self) -> str:
        return f"{tuple(self.weight.shape)}, eps={self.variance_epsilon!r}"


def rms_norm(hidden_states: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    original_dtype = hidden_states.dtype
    hidden_states = hidden_states.to(torch.float32)
    mean_square = hidden_states.pow(2).mean(-1, keepdim=True)
    hidden_states = hidden_states * torch.rsqrt(mean_square + eps)
    return weight * hidden_states.to(original_dtype)


def offset_rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    """The weight is stored less one, and is applied before the cast."""

    def _normalize(t):
        return t * torch.rsqrt(t.square().mean(dim=-1, keepdim=True) + eps)

    output = _normalize(x.float()) * (1.0 + weight.float())
    return output.type_as(x)


def residual_layer_norm(
    hidden_states: torch.Tensor,
    residual: torch.Tensor,
    weight: torch.Tensor,
    bias: Optional[torch.Tensor] = None,
    *,
    dropout: float = 0.1,
    training: bool = False,
) -> torch.Tensor:
    hidden_states = F.dropout(hidden_states, p=dropout, training=training)
    return F.layer_norm(hidden_states + residual, hidden_states.shape[-1:], weight, bias, eps=1e-12)


def gelu_new(input: torch.Tensor) -> torch.Tensor:
    inner = math.sqrt(2.0 / math.pi) * (input + 0.044715 * torch.pow(input, 3.0))
    return 0.5 * input * (1.0 + torch.tanh(inner))


ACT2FN = {
    "gelu": F.gelu,
    "gelu_new": gelu_new,
    "quick_gelu": lambda x: x * torch.sigmoid(1.702 * x),
    "relu2": lambda x: torch.square(F.relu(x)),
    "silu": nn.functional.silu,
}


def gated_mlp(x, gate_proj, up_proj, down_proj, hidden_act: str = "silu"):
    if hidden_act not in ACT2FN:
        raise KeyError(f"{hidden_act} is not one of {list(ACT2FN.keys())}")
    act_fn = ACT2FN[hidden_act]
    return F.linear(act_fn(F.linear(x, gate_proj)) * F.linear(x, up_proj), down_proj)


def rotate_half(x):
    """Swaps the halves of the last axis, and negates the one that comes first."""
    first = x[..., : x.shape[-1] // 2]
    second = x[..., x.shape[-1] // 2 :]
    return torch.cat((-second, first), dim=-1)


def apply_rotary_pos_emb(q, k, cos, sin, position_ids=None, unsqueeze_dim=1):
    """Rotates queries and keys.

    Args:
        q (`torch.Tensor`): Of shape `(batch, heads, length, head_dim)`.
        position_ids (`torch.LongTensor`, *optional*): Rows of `cos` and `sin`, if those are whole tables.
    """
    if position_ids is not None:
        cos, sin = cos[position_ids], sin[position_ids]
    cos = cos.unsqueeze(unsqueeze_dim)
    sin = sin.unsqueeze(unsqueeze_dim)
    q_embed, k_embed = [(t * cos) + (rotate_half(t) * sin) for t in (q, k)]
    return q_embed, k_embed


@torch.no_grad()
def rotary_tables(x: torch.Tensor, position_ids: torch.LongTensor, base: float = 10000.0):
    dim = x.size(-1)
    inv_freq = 1.0 / (base ** (torch.arange(0, dim, 2, dtype=torch.int64, device=x.device).float() / dim))
    expanded = inv_freq[None, :, None].expand(position_ids.shape[0], -1, 1)
    freqs = (expanded @ position_ids[:, None, :].float()).transpose(1, 2)
    emb = torch.cat((freqs, freqs), dim=-1)
    return emb.cos().to(dtype=x.dtype), emb.sin().to(dtype=x.dtype)


def rotate_every_two(tensor: torch.Tensor, sin: torch.Tensor, cos: torch.Tensor) -> torch.Tensor:
    sin, cos = (torch.repeat_interleave(t[None, :, None, :], 2, 3) for t in (sin, cos))
    turned = torch.stack((-tensor[:, :, :, 1::2], tensor[:, :, :, ::2]), dim=-1).flatten(-2)
    return tensor * cos + turned * sin


def repeat_kv(hidden_states: torch.Tensor, n_rep: int) -> torch.Tensor:
    batch, kv_heads, length, head_dim = hidden_states.shape
    if n_rep == 1:
        return hidden_states
    hidden_states = hidden_states[:, :, None, :, :].expand(batch, kv_heads, n_rep, length, head_dim)
    return hidden_states.reshape(batch, kv_heads * n_rep, length, head_dim)


def eager_attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: Optional[torch.Tensor],
    num_key_value_groups: int = 1,
    softcap: Union[float, None] = None,
    **kwargs,
) -> Tuple[torch.Tensor, torch.Tensor]:
    key, value = repeat_kv(key, num_key_value_groups), repeat_kv(value, num_key_value_groups)
    scaling = kwargs.get("scaling", query.size(-1) ** -0.5)

    attn_weights = torch.matmul(query, key.transpose(2, 3)) * scaling
    if softcap is not None:
        attn_weights = torch.tanh(attn_weights / softcap) * softcap
    if attention_mask is not None:
        attn_weights = attn_weights + attention_mask[:, :, :, : key.shape[-2]]

    # The softmax is done in float32.
    attn_weights = nn.functional.softmax(attn_weights, dim=-1, dtype=torch.float32).to(query.dtype)
    attn_output = torch.matmul(attn_weights, value).transpose(1, 2).contiguous()
    return attn_output, attn_weights


def make_causal_mask(inputs_embeds: torch.Tensor, padding_mask: torch.Tensor, past_length: int = 0):
    bsz, tgt_len = inputs_embeds.shape[:2]
    dtype, device = inputs_embeds.dtype, inputs_embeds.device
    lowest = torch.finfo(dtype).min
    mask = torch.full((tgt_len, tgt_len), lowest, dtype=dtype, device=device)
    steps = torch.arange(mask.size(-1), device=device)
    mask.masked_fill_(steps < (steps + 1).view(mask.size(-1), 1), 0)
    if past_length > 0:
        mask = torch.cat([torch.zeros(tgt_len, past_length, dtype=dtype, device=device), mask], dim=-1)
    mask = mask[None, None, :, :].expand(bsz, 1, tgt_len, tgt_len + past_length)
    return mask.masked_fill(~padding_mask[:, None, None, :].bool(), lowest)


def self_attention(hidden_states, qkv_weight, qkv_bias, out_weight, num_heads: int):
    input_shape = hidden_states.shape[:-1]
    heads: List[torch.Tensor] = []
    for part in F.linear(hidden_states, qkv_weight, qkv_bias).chunk(3, dim=-1):
        heads.append(part.view(*input_shape, num_heads, -1).transpose(1, 2))
    context = F.scaled_dot_product_attention(*heads, attn_mask=None, dropout_p=0.0, is_causal=True)
    return context.transpose(1, 2).reshape(*input_shape, -1) @ out_weight.t()


def embeddings(input_ids, word_table, position_table, padding_idx: int = 1):
    is_token = input_ids.ne(padding_idx).int()
    position_ids = (torch.cumsum(is_token, dim=1).type_as(is_token) * is_token).long() + padding_idx
    return F.embedding(input_ids, word_table, padding_idx) + F.embedding(position_ids, position_table)


def relative_position_bucket(relative_position, num_buckets=16, max_distance=50):
    num_buckets //= 2
    buckets = (relative_position > 0).to(torch.long) * num_buckets
    distance = torch.abs(relative_position)
    max_exact = num_buckets // 2
    far = max_exact + (
        torch.log(distance.clamp(min=1).float() / max_exact)
        / math.log(max_distance / max_exact)
        * (num_buckets - max_exact)
    ).to(torch.long)
    far = torch.min(far, torch.full_like(far, num_buckets - 1))
    buckets += torch.where(distance < max_exact, distance, far)
    return buckets


def route_tokens(router_logits: torch.Tensor, top_k: int = 2, norm_topk_prob: bool = True):
    routing_weights = F.softmax(router_logits, dim=1, dtype=torch.float)
    routing_weights, selected_experts = torch.topk(routing_weights, top_k, dim=-1)
    if norm_topk_prob:
        routing_weights /= routing_weights.sum(dim=-1, keepdim=True)
    routing_weights = routing_weights.to(router_logits.dtype)
    expert_mask = F.one_hot(selected_experts, num_classes=router_logits.shape[-1]).permute(2, 1, 0)
    return routing_weights, selected_experts, expert_mask


def causal_lm_loss(logits, labels, label_smoothing: float = 0.0):
    shift_logits = logits[..., :-1, :].float().contiguous()
    shift_labels = labels[..., 1:].contiguous()
    shift_labels = shift_labels.masked_fill(shift_labels == 0, IGNORE_INDEX)
    loss = F.cross_entropy(
        shift_logits.view(-1, shift_logits.size(-1)),
        shift_labels.view(-1).to(shift_logits.device),
        ignore_index=IGNORE_INDEX,
        label_smoothing=label_smoothing,
    )
    return loss


def mean_pooling(token_embeddings, attention_mask):
    weights = attention_mask.unsqueeze(-1).expand(token_embeddings.size()).to(token_embeddings.dtype)
    pooled = torch.sum(token_embeddings * weights, 1) / torch.clamp(weights.sum(1), min=1e-3)
    return F.normalize(pooled, p=2, dim=1)


def repetition_penalty(input_ids: torch.LongTensor, scores: torch.FloatTensor, penalty: float) -> torch.FloatTensor:
    if not isinstance(penalty, float) or not (penalty > 0):
        raise ValueError(f"`penalty` must be a positive float, not {penalty}")
    seen = torch.gather(scores, 1, input_ids)
    seen = torch.where(seen < 0, seen * penalty, seen / penalty)
    return scores.scatter(1, input_ids, seen)


def shift_tokens_right(input_ids: torch.Tensor, pad_token_id: int, start_token_id: int):
    shifted = input_ids.new_zeros(input_ids.shape)
    shifted[:, 1:] = input_ids[:, :-1].clone()
    shifted[:, 0] = start_token_id
    shifted.masked_fill_(shifted == -1, pad_token_id)
    return shifted
