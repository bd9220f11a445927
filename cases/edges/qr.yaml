# N falls on and either side of multiples of 32 bytes for every dtype: a block holds 4 to 32 elements.
op: Qr
sweep:
  N: [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33]
  T: [float16, float32, float64, complex64]
cases:
  - {name: edge-qr-rows, shape: [2, N, 5], dtype: $T, sweep: {MODE: [reduced, complete, r]}, attrs: {mode: $MODE}}
  - {name: edge-qr-columns, shape: [17, N], dtype: $T}
  - {name: edge-qr-batch, shape: [N, 3, 3], dtype: $T}
  - name: edge-qr-values
    description: Small matrices, so that many hold limits and subnormals but no NaN
    inputs: [{shape: [N, 3, 2], dtype: $T, fill: edges}]
