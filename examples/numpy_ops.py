"""Operators defined in NumPy. definitions.yaml has a case for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def softmax(x: Array, axis: int = -1) -> Array:
    wide = x.astype(np.float32)
    powers = np.exp(wide - wide.max(axis, keepdims=True))
    y: Array = (powers / powers.sum(axis, keepdims=True)).astype(x.dtype)
    return y


def layer_norm(x: Array, gamma: Array, beta: Array, epsilon: float = 1e-5) -> tuple[Array, Array, Array]:
    wide = x.astype(np.float32)
    mean = wide.mean(-1, keepdims=True)
    rstd = 1 / np.sqrt(wide.var(-1, keepdims=True) + epsilon)
    y = ((wide - mean) * rstd * gamma + beta).astype(x.dtype)
    return y, mean, rstd


def quant_matmul(a: Array, b: Array, scale: Array) -> Array:
    y: Array = ((a.astype(np.int32) @ b.astype(np.int32)).astype(np.float32) * scale).astype(np.float16)
    return y
