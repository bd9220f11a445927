from typing import Optional

import torch


def moe_finalize_routing(expanded_permuted_rows: torch.Tensor, expanded_src_to_dst_row: torch.Tensor,
                         skip1: Optional[torch.Tensor] = None, skip2: Optional[torch.Tensor] = None,
                         bias: Optional[torch.Tensor] = None, scales: Optional[torch.Tensor] = None,
                         expert_for_source_row: Optional[torch.Tensor] = None, drop_pad_mode: int = 0) -> torch.Tensor:
    """Sums each token's K expert rows, biased and scaled, onto its skip connections. A row of -1 drops its term."""
    output_dtype = expanded_permuted_rows.dtype
    compute_dtype = torch.promote_types(output_dtype, torch.float32)
    hidden = expanded_permuted_rows.shape[-1]
    rows = expanded_permuted_rows.reshape(-1, hidden).to(compute_dtype)
    top_k = 1 if scales is None else scales.shape[1]
    tokens = expanded_src_to_dst_row.numel() // top_k
    row_of = expanded_src_to_dst_row.long()
    row_of = row_of.view(top_k, tokens).t() if drop_pad_mode in (0, 1) else row_of.view(tokens, top_k)

    out = torch.zeros(tokens, hidden, dtype=compute_dtype, device=rows.device)
    for skip in (skip1, skip2):
        if skip is not None:
            out += skip.to(compute_dtype)
    for k in range(top_k):
        term = rows[row_of[:, k].clamp(min=0)]
        if bias is not None and expert_for_source_row is not None:
            expert = expert_for_source_row[:, k].long()
            known = (expert >= 0) & (expert < bias.size(0))
            term = term + torch.where(known[:, None], bias[expert.clamp(0, bias.size(0) - 1)].to(compute_dtype), 0.0)
        if scales is not None:
            term = term * scales[:, k:k + 1].to(compute_dtype)
        out += term.masked_fill_((row_of[:, k] == -1).unsqueeze(1).expand_as(term), 0.0)
    out = out.to(output_dtype)
    return out
