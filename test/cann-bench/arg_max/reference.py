import torch


def arg_max(input: torch.Tensor, dim: int, keepdim: bool = False) -> torch.Tensor:
    """The position of the first maximum along `dim`. NaN beats everything."""
    indices = torch.argmax(input, dim=dim, keepdim=keepdim).long()
    return indices
