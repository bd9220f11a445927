"""Networks and statistics in plain NumPy, as course notes have them."""

import numpy
import numpy as np
from numpy import exp, newaxis
from numpy.lib.stride_tricks import sliding_window_view
from numpy.linalg import norm


def sigmoid(z):
    """Never takes the exponential of a large number.

    >>> sigmoid(np.zeros(1))
    array([0.5])
    """
    e = exp(-abs(z))
    return np.where(z >= 0, 1 / (1 + e), e / (1 + e))


def log_softmax(scores, axis=-1):
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return shifted - numpy.log(exp(shifted).sum(axis=axis, keepdims=True))


def softmax_loss(scores, y):
    N = len(scores)
    log_probs = log_softmax(scores, axis=1)
    loss = -np.sum(log_probs[np.arange(N), y]) / N
    dscores = exp(log_probs)
    dscores[range(N), y] -= 1
    dscores /= N
    return loss, dscores


def hinge_loss(scores, y, delta=1.0):
    is_right = np.eye(scores.shape[1], dtype=bool)[y]
    right = (scores * is_right).sum(axis=1)
    margins = np.maximum(0, scores - right[:, newaxis] + delta)
    margins[is_right] = 0
    return margins.sum(1).mean()


def huber(prediction, target, delta=1.0):
    error = np.abs(prediction - target)
    return np.where(error <= delta, 0.5 * np.square(error), delta * (error - 0.5 * delta)).mean(axis=0)


def multi_head_attention(x, w_qkv, w_out, n_head):
    causal = (1 - np.tri(x.shape[0], dtype=x.dtype)) * -1e4
    q, k, v = [np.split(part, n_head, axis=-1) for part in np.split(x @ w_qkv, 3, axis=-1)]
    heads = [exp(log_softmax(a @ b.T / a.shape[-1] ** 0.5 + causal)) @ c for a, b, c in zip(q, k, v)]
    return np.hstack(heads) @ w_out


def padded_attention(q, k, v, lengths):
    logits = np.einsum("bqhd,bkhd->bhqk", q, k, optimize=True)
    visible = np.arange(k.shape[1]) < np.expand_dims(lengths, (1, 2, 3))
    weights = exp(log_softmax(np.where(visible, logits, -np.inf)))
    return np.einsum("bhqk,bkhd->bqhd", weights, v)


def add_positions(x, base=10000):
    length, width = x.shape[-2:]
    angles = np.outer(np.arange(length), base ** (-np.arange(0, width, 2) / width))
    table = np.zeros((length, width))
    table[:, 0::2] = np.sin(angles)
    table[:, 1::2] = np.cos(angles)
    return x + table.astype(x.dtype)


def gru(xs, h, Wx, Wh, b):
    H = h.shape[-1]
    states = np.zeros((len(xs),) + h.shape, dtype=h.dtype)
    for t in range(len(xs)):
        a, c = xs[t].dot(Wx) + b, h.dot(Wh)
        r, z = sigmoid(a[:, :H] + c[:, :H]), sigmoid(a[:, H:2*H] + c[:, H:2*H])
        h = (1 - z) * np.tanh(a[:, 2*H:] + r * c[:, 2*H:]) + z * h
        states[t] = h
    return states


def adam(w, dw, m, v, t, **config):
    config = {"lr": 1e-2, "beta1": 0.9, "beta2": 0.99, "epsilon": 1e-3, **config}
    m *= config["beta1"]
    m += (1 - config["beta1"]) * dw
    v[...] = config["beta2"] * v + (1 - config["beta2"]) * dw**2
    m_hat, v_hat = m / (1 - config["beta1"]**t), v / (1 - config["beta2"]**t)
    w -= config["lr"] * m_hat / (np.sqrt(v_hat) + config["epsilon"])
    return w, m, v


def conv2d(x, w, stride=1):
    windows = sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), axis=(2, 3))
    out = np.tensordot(windows[:, :, ::stride, ::stride], w, axes=([1, 4, 5], [1, 2, 3]))
    return np.moveaxis(out, -1, 1)


def max_pool(x):
    n, c, h, w = x.shape
    return x[:, :, :h // 2 * 2, :w // 2 * 2].reshape(n, c, h // 2, 2, w // 2, 2).max(axis=(3, 5))


def kmeans_step(points, centres):
    distances = ((points[:, None, :].astype(float) - centres[None, :, :]) ** 2).sum(-1)
    nearest = distances.argmin(axis=1)
    members = nearest[:, None] == np.arange(len(centres))
    moved = members.T @ points / np.maximum(members.sum(0), 1)[:, None]
    return nearest, moved


def cosine_similarity(a, b):
    return (a / norm(a, axis=1, keepdims=True)) @ (b / norm(b, axis=1)[:, None]).T


def moving_average(series, window=3):
    totals = np.cumsum(series, axis=-1, dtype=np.float64)
    totals[..., window:] = totals[..., window:] - totals[..., :-window]
    return totals[..., window - 1:] / window


def drawdown(returns):
    wealth = np.cumprod(1 + returns / 10, axis=0)
    return 1 - wealth / np.maximum.accumulate(wealth, axis=0)


def composite(density, colour, depth):
    alpha = 1. - exp(-density[..., :-1] * np.diff(np.sort(depth, axis=-1), axis=-1))
    clear = np.cumprod(np.concatenate([np.ones_like(alpha[..., :1]), 1. - alpha[..., :-1]], -1), -1)
    return np.sum((alpha * clear)[..., None] * colour[..., :-1, :], axis=-2)


def viterbi(emissions, transitions):
    score, pointers = emissions[0].astype(np.float64), []
    for row in emissions[1:]:
        candidates = score[:, None] + transitions
        pointers.append(np.argmax(candidates, axis=0))
        score = np.amax(candidates, axis=0) + row
    path = [score.argmax()]
    for pointer in pointers[::-1]:
        path.insert(0, pointer[path[0]])
    return np.stack(path), score.max()
