import torch
import torch.nn.functional as F


def swi_glu(input: torch.Tensor, dim: int = -1) -> torch.Tensor:
    """silu of the first half along `dim`, times the second half."""
    if input.size(dim) % 2 != 0:
        raise ValueError("axis %d has the odd size %d" % (dim, input.size(dim)))
    wide = input.to(torch.promote_types(input.dtype, torch.float32))
    gate, value = torch.chunk(wide, 2, dim=dim)
    output = (F.silu(gate) * value).to(input.dtype)
    return output
