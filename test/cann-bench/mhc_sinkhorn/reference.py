import torch


def mhc_sinkhorn(comb: torch.Tensor, iter_step: int = 20, eps: float = 1e-6) -> torch.Tensor:
    """Brings each matrix of comb [B, n, n] close to doubly stochastic, ending on the columns."""
    assert comb.dim() == 3 and comb.size(-1) == comb.size(-2), "comb must be a batch of square matrices"
    comb_out = comb.softmax(dim=-1) + eps
    comb_out = comb_out / (comb_out.sum(dim=-2, keepdim=True) + eps)
    for _ in range(iter_step - 1):
        comb_out = comb_out / (comb_out.sum(dim=-1, keepdim=True) + eps)
        comb_out = comb_out / (comb_out.sum(dim=-2, keepdim=True) + eps)
    return comb_out
