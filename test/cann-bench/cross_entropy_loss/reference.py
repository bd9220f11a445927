import torch
import torch.nn.functional as F


def cross_entropy_loss(input: torch.Tensor, target: torch.Tensor, reduction: str = "mean",
                       ignore_index: int = -100) -> torch.Tensor:
    """Cross entropy along axis 1, against classes or, if target holds floats, probabilities."""
    logits = input if input.dtype == torch.float64 else input.float()
    if target.is_floating_point():
        loss = F.cross_entropy(logits, target.to(logits.dtype), reduction=reduction)
    else:
        loss = F.cross_entropy(logits, target.long(), reduction=reduction, ignore_index=ignore_index)
    loss = loss.to(input.dtype)
    return loss
