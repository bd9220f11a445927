# `opsrun infer cases/sweep.yaml` gives each point's shapes; --set M=1,33 replaces an axis.
name: tall
op: Qr
sweep: {M: [64, 4096], T: [float16, float32]}
inputs:
  x: {shape: [8, M, 32], dtype: $T, fill: normal}
