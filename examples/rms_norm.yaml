op: torch_ops.py:rms_norm
sweep: {H: [4096, 4100]}
inputs:
  x: {shape: [8, H], dtype: float32}
  gamma: {shape: [H], dtype: float32}
attrs: {epsilon: 1e-5}
