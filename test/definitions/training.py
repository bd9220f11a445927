"""Losses, gradients and optimiser steps."""

import math

import torch
from torch.nn import functional as F

REDUCTIONS = {"mean": torch.mean, "sum": torch.sum, "none": lambda loss: loss}


def adamw_step(param, grad, exp_avg, exp_avg_sq, step, lr=1e-2, betas=(0.9, 0.999), eps=1e-3, weight_decay=0.01):
    beta1, beta2 = betas
    with torch.no_grad():
        param.mul_(1 - lr * weight_decay)
        exp_avg.lerp_(grad, 1 - beta1)
        exp_avg_sq.mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        denominator = (exp_avg_sq.sqrt() / math.sqrt(1 - beta2 ** step)).add_(eps)
        param.addcdiv_(exp_avg, denominator, value=-lr / (1 - beta1 ** step))
    return param, exp_avg, exp_avg_sq


def lion_step(p, grad, momentum, lr=0.125, beta1=0.9, beta2=0.99):
    update = momentum.clone().mul_(beta1).add(grad, alpha=1 - beta1).sign_()
    p.data.add_(update, alpha=-lr)
    momentum.mul_(beta2).add_(grad, alpha=1 - beta2)
    return p, momentum


def clip_by_global_norm(grads, max_norm):
    total = torch.linalg.vector_norm(torch.stack([g.float().norm(2) for g in grads]))
    factor = torch.clamp(max_norm / (total + 1e-6), max=1.0)
    return [g * factor for g in grads], total


def focal_loss(logits, targets, alpha=0.25, gamma=2, reduction="none"):
    targets = targets.to(logits.dtype)
    p = logits.sigmoid()
    entropy = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    p_true = p * targets + (1 - p) * (1 - targets)
    loss = entropy * (1 - p_true) ** gamma
    if 0 <= alpha <= 1:
        loss = (alpha * targets + (1 - alpha) * (1 - targets)) * loss
    return REDUCTIONS[reduction](loss)


def distillation_loss(student, teacher, temperature=2.0):
    log_q = F.log_softmax(student / temperature, dim=-1)
    log_p = F.log_softmax(teacher / temperature, dim=-1)
    return (log_p.exp() * (log_p - log_q)).sum(-1) * temperature ** 2


def contrastive_loss(image, text, logit_scale):
    image, text = F.normalize(image, dim=-1), F.normalize(text, dim=-1)
    logits = logit_scale.exp() * image @ text.T
    labels = torch.arange(len(logits), device=logits.device)
    return (F.cross_entropy(logits, labels) + F.cross_entropy(logits.t(), labels)) / 2


def cross_entropy_with_gradient(logits, target, z_loss=1e-2):
    rows = torch.arange(logits.shape[0])
    logits = logits.float()
    lse = torch.logsumexp(logits, dim=-1)
    loss = lse - logits[rows, target] + z_loss * lse.square()
    gradient = torch.exp(logits - lse[:, None]) * (1 + 2 * z_loss * lse[:, None])
    gradient[rows, target] -= 1.0
    return loss, gradient


def layer_norm_backward(dy, x, weight, eps=1e-5):
    variance, mean = torch.var_mean(x.float(), dim=-1, unbiased=False, keepdim=True)
    rstd = (variance + eps).rsqrt()
    xhat = (x - mean) * rstd
    g = dy.float() * weight
    dx = (g - g.mean(-1, True) - xhat * (g * xhat).mean(-1, True)) * rstd
    outer = tuple(range(x.dim() - 1))
    return dx.to(x.dtype), (dy * xhat).sum(outer).to(weight.dtype), dy.sum(dim=outer)


def batch_norm_train(x, running_mean, running_var, momentum=0.1, eps=1e-5):
    axes = [axis for axis in range(x.ndim) if axis != 1]
    shape = [1, -1] + [1] * (x.ndim - 2)
    mean = x.mean(axes)
    running_mean += momentum * (mean - running_mean)
    running_var += momentum * (x.var(axes) - running_var)
    y = (x - mean.view(shape)) / torch.sqrt(x.var(axes, correction=0).view(shape) + eps)
    return y, running_mean, running_var


def embedding_backward(grad_output, indices, num_weights, padding_idx=None):
    grad_weight = grad_output.new_zeros(num_weights, grad_output.shape[-1], dtype=torch.float32)
    grad_weight.index_put_((indices.reshape(-1),), grad_output.flatten(0, -2).float(), accumulate=True)
    if padding_idx is not None:
        grad_weight[padding_idx].zero_()
    return grad_weight.to(grad_output.dtype)


def advantages(rewards, values, dones, gamma=0.99, lam=0.95):
    result = torch.zeros_like(rewards)
    running = 0
    for t in reversed(range(rewards.shape[0])):
        alive = 1.0 - dones[t].to(rewards.dtype)
        surprise = rewards[t] + gamma * values[t + 1] * alive - values[t]
        result[t] = running = surprise + gamma * lam * alive * running
    return result, (result - result.mean()) / (result.std() + 1e-4)


def box_iou(boxes1, boxes2):
    def corners(boxes):
        x, y, w, h = boxes.unbind(-1)
        return torch.stack([x, y, x + w, y + h], dim=-1), w * h

    (a, area_a), (b, area_b) = corners(boxes1), corners(boxes2)
    sides = (torch.min(a[:, None, 2:], b[:, 2:]) - torch.max(a[:, None, :2], b[:, :2])).clamp(min=0)
    overlap = sides.prod(dim=2)
    return overlap / (area_a[:, None] + area_b - overlap)
