#!/usr/bin/python3
# -*- coding:utf-8 -*-
# flake8: noqa: E401
# 生成算子的输入与真值 (makes a kernel's inputs and golden data)
import argparse
import os
import sys, json
import numpy as np

try:
    import tensorflow_addons_for_npu as npu
except ImportError:
    npu = None

np.random.seed(0)
OUT_DIR = os.path.join(os.getcwd(), "output")
EPS = 1e-5
BLOCK = 4


def softmax(src, axis=-1):
    x_max = np.max(src, axis=axis, keepdims=True)
    x_exp = np.exp(src - x_max)
    x_sum = np.sum(x_exp, axis=axis, keepdims=True)
    out = x_exp / x_sum
    return out, x_max, x_sum


def add_layer_norm(x1, x2, gamma, beta):
    dtype = x1.dtype
    if dtype == np.float16:
        x1, x2, gamma, beta = [t.astype(np.float32) for t in [x1, x2, gamma, beta]]
    x = x1 + x2
    mean = np.mean(x, axis=-1, keepdims=True)
    rstd = 1 / np.sqrt(np.var(x, axis=-1, keepdims=True) + EPS)
    y = (x - mean) * rstd * gamma + beta
    return y.astype(dtype), mean, rstd, x.astype(dtype)


def rms_norm_golden(x, gamma, eps=EPS):
    axes = tuple(range(len(x.shape) - len(gamma.shape), len(x.shape)))
    x32 = x.astype("float32")
    rstd = np.reciprocal(np.sqrt(np.mean(np.power(x32, 2), axis=axes, keepdims=True) + eps))
    return (x32 * rstd).astype(x.dtype) * gamma, rstd


def group_norm_silu(x, gamma, beta, num_groups):
    N, C, H, W = x.shape
    g = x.reshape((N, num_groups, -1)).astype(np.float32)
    g = (g - g.mean(2, keepdims=True)) / (g.std(2, keepdims=True) + EPS)
    y = g.reshape(N, C, H, W) * gamma[np.newaxis, :, np.newaxis, np.newaxis] + beta.reshape(1, C, 1, 1)
    return (y / (1 + np.exp(-y))).astype(x.dtype)


def swiglu(x, dim=-1):
    a, b = np.split(x, 2, axis=dim)
    return a * (1.0 / (1.0 + np.exp(-a))) * b


def fast_gelu(x):
    # np.sqrt gives a float64 scalar, which is not weak
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x ** 3)))


def matmul_leaky_relu(a, b, bias, alpha=0.001):
    golden = (np.matmul(a.astype(np.float32), b.astype(np.float32)) + bias).astype(np.float32)
    golden = np.where(golden >= 0, golden, golden * alpha)
    return golden


def quant_matmul(a, b, bias, deq_scale):
    acc = np.dot(a.astype(np.int32), b.astype(np.int32))
    acc += bias
    return (acc.astype(np.float32) * deq_scale).astype(np.float16)


def dynamic_quant(x, smooth=None):
    x = x.astype(np.float32)
    if smooth is not None:
        x *= smooth
    scale = np.abs(x).max(axis=-1, keepdims=True) / np.float32(127.0)
    y = np.clip(np.rint(x / scale), -128, 127).astype(np.int8)
    return y, scale.squeeze(-1)


def pack_int4(q):
    low = (q[..., 0::2] & 0x0F).astype(np.uint8)
    high = (q[..., 1::2] & 0x0F).astype(np.uint8)
    return low | (high << 4)


def requantize(acc, multiplier, shift, zero_point=3):
    info = np.iinfo(np.int8)
    wide = acc.astype(np.int64) * multiplier + (1 << (shift - 1))
    return np.minimum(np.maximum((wide >> shift) + zero_point, info.min), info.max).astype(np.int8)


def rope(x, cos, sin, mode="half"):
    rotated = np.empty_like(x)
    if mode == "half":
        d = x.shape[-1] // 2
        rotated[..., :d] = -x[..., d:]
        rotated[..., d:] = x[..., :d]
    elif mode == "interleave":
        rotated[..., ::2], rotated[..., 1::2] = -x[..., 1::2], x[..., ::2]
    else:
        raise ValueError("unknown mode %s" % mode)
    return x * cos + rotated * sin


def flash_attention_score(q, k, v, atten_mask, scale):
    qk = np.matmul(q.astype(np.float32), k.astype(np.float32).transpose(0, 1, 3, 2)) * scale
    qk = qk + atten_mask * (-10000.0)
    p, x_max, x_sum = softmax(qk)
    y = np.matmul(p.astype(q.dtype).astype(np.float32), v.astype(np.float32))
    return y.astype(q.dtype), np.repeat(x_max, 8, axis=-1), np.tile(x_sum, (1, 1, 1, 8))


def tiled_softmax(x):
    rows, cols = x.shape
    m = np.full((rows, 1), -np.inf, dtype=np.float32)
    s = np.zeros([rows, 1], np.float32)
    start = 0
    while start < cols:
        tile = x[:, start:min(start + BLOCK, cols)].astype(np.float32)
        m_new = np.maximum(m, tile.max(1, keepdims=True))
        s = s * np.exp(m - m_new) + np.exp(tile - m_new).sum(1, keepdims=True)
        m = m_new
        start += BLOCK
    return (np.exp(x - m) / s).astype(x.dtype)


def moe_gating_top_k_softmax(x, k):
    probs = softmax(x.astype(np.float32))[0]
    indices = np.argsort(-probs, axis=-1, kind="stable")[:, :k]
    out = np.take_along_axis(probs, indices, axis=-1)
    row_idx = np.arange(x.shape[0] * k).reshape([k, x.shape[0]]).transpose(1, 0)
    return out.astype(x.dtype), indices.astype(np.int32), row_idx.astype(np.int32)


def moe_finalize_routing(expanded, skip, bias, scales, row_idx, expert_idx):
    out = skip.copy()
    rows, k = scales.shape
    for i in range(rows):
        for j in range(k):
            out[i, :] += scales[i, j] * (expanded[row_idx[j * rows + i]] + bias[expert_idx[i][j], :])
    return out


def grouped_matmul(x, weights, group_list):
    results, last = [], 0
    for weight, end in zip(weights, np.cumsum(group_list)):
        if end == last:
            continue
        results.append(x[last:end] @ weight)
        last = end
    return np.concatenate(results, axis=0)


def scatter_add(var, indices, updates):
    out = np.array(var, dtype=np.float32)
    np.add.at(out, indices, updates)
    return out.astype(var.dtype)


def nd_to_nz(x, c0=4):
    m, n = x.shape
    padded = np.pad(x, ((0, -m % c0), (0, -n % c0)), mode="constant", constant_values=0)
    m1, n1 = padded.shape[0] // c0, padded.shape[1] // c0
    return np.ascontiguousarray(padded.reshape(m1, c0, n1, c0).transpose((2, 0, 1, 3)))


def gen_golden_data_simple(shape):
    x = np.random.uniform(-1, 1, shape).astype(np.float16)
    os.makedirs(OUT_DIR, exist_ok=True)
    with open(os.path.join(OUT_DIR, "golden.bin"), "wb") as f:
        softmax(x)[0].tofile(f)
    print(f"wrote {x.size:>8d} values", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("shape", type=json.loads)
    gen_golden_data_simple(parser.parse_args().shape)
