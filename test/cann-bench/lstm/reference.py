from typing import List, Optional, Tuple

import torch
import torch.nn.functional as F

Tensors = List[torch.Tensor]


def _run_direction(steps, h, c, w_ih, w_hh, b_ih, b_hh, w_hr):
    """Every step's h, and the last h and c."""
    outputs = []
    for x_t in steps:
        i, f, g, o = (F.linear(x_t, w_ih, b_ih) + F.linear(h, w_hh, b_hh)).chunk(4, dim=-1)
        c = torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(g)
        h = torch.sigmoid(o) * torch.tanh(c)
        if w_hr is not None:
            h = F.linear(h, w_hr)
        outputs.append(h)
    return torch.stack(outputs), h, c


def lstm(x: torch.Tensor, weight_ih: Tensors, weight_hh: Tensors, bias_ih: Optional[Tensors] = None,
         bias_hh: Optional[Tensors] = None, weight_hr: Optional[Tensors] = None, h0: Optional[torch.Tensor] = None,
         c0: Optional[torch.Tensor] = None, inputSize: int = 0, hiddenSize: int = 0, numLayers: int = 1,
         bias: bool = True, batchFirst: bool = False, dropout: float = 0.0, bidirectional: bool = False,
         projSize: int = 0) -> Tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """A stack of long short-term memory layers. The lists are indexed as in gru; dropout has no effect."""
    assert x.size(-1) == inputSize, f"x has {x.size(-1)} features, not {inputSize}"
    directions = 2 if bidirectional else 1
    has_bias = bias and bias_ih is not None and bias_hh is not None
    compute_dtype = torch.promote_types(x.dtype, torch.float32)
    y = (x.transpose(0, 1) if batchFirst else x).to(compute_dtype)
    states = (numLayers * directions, y.size(1))
    h0 = y.new_zeros(*states, projSize or hiddenSize) if h0 is None else h0.to(compute_dtype)
    c0 = y.new_zeros(*states, hiddenSize) if c0 is None else c0.to(compute_dtype)
    lists = [weight_ih, weight_hh, *((bias_ih, bias_hh) if has_bias else (None, None)),
             weight_hr if projSize > 0 else None]

    last_h, last_c = [], []
    for layer in range(numLayers):
        halves = []
        for direction in range(directions):
            i = layer * directions + direction
            parameters = [None if members is None else members[i].to(compute_dtype) for members in lists]
            outputs, h, c = _run_direction(y.flip(0) if direction else y, h0[i], c0[i], *parameters)
            halves.append(outputs.flip(0) if direction else outputs)
            last_h.append(h)
            last_c.append(c)
        y = torch.cat(halves, dim=-1)
    y = (y.transpose(0, 1) if batchFirst else y).contiguous().to(x.dtype)
    hn, cn = torch.stack(last_h).to(x.dtype), torch.stack(last_c).to(x.dtype)
    return y, hn, cn
