from typing import List, Optional, Tuple

import torch
from torch import nn


def gru(x: torch.Tensor, weight_ih: List[torch.Tensor], weight_hh: List[torch.Tensor],
        bias_ih: Optional[List[torch.Tensor]] = None, bias_hh: Optional[List[torch.Tensor]] = None,
        h0: Optional[torch.Tensor] = None, inputSize: int = 0, hiddenSize: int = 0, numLayers: int = 1,
        bias: bool = True, batchFirst: bool = False, dropout: float = 0.0,
        bidirectional: bool = False) -> Tuple[torch.Tensor, torch.Tensor]:
    """Gated recurrent layers. The lists are indexed by layer * directions + direction; dropout has no effect."""
    directions = 2 if bidirectional else 1
    has_bias = bias and bias_ih is not None and bias_hh is not None
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    module = nn.GRU(input_size=inputSize, hidden_size=hiddenSize, num_layers=numLayers, bias=has_bias,
                    batch_first=batchFirst, bidirectional=bidirectional).to(device=x.device, dtype=compute_dtype)
    module.eval()
    with torch.no_grad():
        for layer in range(numLayers):
            for direction in range(directions):
                i = layer * directions + direction
                suffix = f"l{layer}" + ("_reverse" if direction else "")
                getattr(module, f"weight_ih_{suffix}").copy_(weight_ih[i])
                getattr(module, f"weight_hh_{suffix}").copy_(weight_hh[i])
                if has_bias:
                    getattr(module, f"bias_ih_{suffix}").copy_(bias_ih[i])
                    getattr(module, f"bias_hh_{suffix}").copy_(bias_hh[i])
        y, hn = module(x.to(compute_dtype), None if h0 is None else h0.to(compute_dtype))
    return y.to(x.dtype).contiguous(), hn.to(x.dtype)
