import torch


def apply_adam_w(var: torch.Tensor, grad: torch.Tensor, m: torch.Tensor, v: torch.Tensor, lr: float, beta1: float,
                 beta2: float, weight_decay: float, epsilon: float = 1e-8, step: int = 1,
                 maximize: bool = False) -> torch.Tensor:
    """One step of AdamW.

    Returns:
        The new var. The new moments are not returned, and no input is changed.
    """
    input_dtype = var.dtype
    if input_dtype in [torch.float16, torch.bfloat16]:
        var, grad, m, v = (t.float() for t in (var, grad, m, v))
    m_hat = (beta1 * m + (1 - beta1) * grad) / (1 - beta1 ** step)
    v_hat = (beta2 * v + (1 - beta2) * grad * grad) / (1 - beta2 ** step)
    update = m_hat / v_hat.sqrt().add_(epsilon)
    if weight_decay != 0:
        update += weight_decay * var
    y = var + lr * update if maximize else var - lr * update
    return y.to(input_dtype)
