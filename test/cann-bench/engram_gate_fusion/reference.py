import math
from typing import Optional, Tuple

import torch
import torch.nn.functional as F


def engram_gate_fusion(keys: torch.Tensor, hidden_states: torch.Tensor, value: torch.Tensor, norm1_weight: torch.Tensor,
                       norm2_weight: torch.Tensor, conv_norm_weight: torch.Tensor, conv_weight: torch.Tensor,
                       conv_state: Optional[torch.Tensor] = None, hc_mult: int = 4, hidden_size: int = 1024,
                       kernel_size: int = 4, dilation: int = 3,
                       norm_eps: float = 1e-5) -> Tuple[torch.Tensor, torch.Tensor]:
    """Gates value by the likeness of keys and hidden_states, and adds a causal depthwise convolution of the result."""
    B, L, G, D = keys.shape
    assert (G, D) == (hc_mult, hidden_size), f"keys is {keys.shape}, not [B, L, {hc_mult}, {hidden_size}]"
    state_length = (kernel_size - 1) * dilation
    compute_dtype = torch.promote_types(keys.dtype, torch.float32)

    def rms(x, weight):
        x = x.to(compute_dtype)
        return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + norm_eps) * weight

    score = (rms(keys, norm1_weight) * rms(hidden_states, norm2_weight)).sum(dim=-1) / math.sqrt(D)
    gate = (score.abs().clamp_min(1e-6).sqrt() * score.sign()).sigmoid()
    gated = gate.unsqueeze(-1) * value.to(compute_dtype).unsqueeze(2)

    if conv_state is None:
        conv_state = torch.zeros(B, G * D, state_length, dtype=keys.dtype, device=keys.device)
    steps = rms(gated, conv_norm_weight).reshape(B, L, G * D).transpose(1, 2)
    history = torch.cat([conv_state.to(compute_dtype), steps], dim=-1)
    convolved = F.conv1d(history, conv_weight.to(compute_dtype), dilation=dilation, groups=G * D)
    output = (gated + F.silu(convolved).transpose(1, 2).reshape(B, L, G, D)).to(keys.dtype)
    conv_state_out = history[:, :, L:].to(keys.dtype).contiguous()
    return output, conv_state_out
