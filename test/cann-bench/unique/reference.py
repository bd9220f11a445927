from typing import Tuple, Union

import torch


def unique(x: torch.Tensor, return_inverse: bool = False) -> Union[torch.Tensor, Tuple[torch.Tensor, torch.Tensor]]:
    """The distinct values of x, ascending, and if asked for, where each element went."""
    if return_inverse:
        y, inverse = torch.unique(x, sorted=True, return_inverse=True)
        return y, inverse
    return torch.unique(x, sorted=True)
