dtype: bfloat16
cases:
  - {name: gelu-4096, op: Gelu, shape: [4096, 4096]}
  - {name: softmax-4096, op: Softmax, shape: [4096, 4096]}
  - {name: layer-norm-4096, op: LayerNorm, dtype: float16, inputs: [{shape: [4096, 4096]}, {shape: [4096]}, {shape: [4096]}]}
  - {name: quantise-4096, op: DynamicQuant, shape: [4096, 4096]}
