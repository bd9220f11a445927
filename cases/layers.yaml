dtype: bfloat16
cases:
  - {name: gelu, op: Gelu, shape: [64, 257]}
  - {name: swiglu, op: SwiGlu, shape: [64, 258]}
  - {name: softmax-middle, op: Softmax, shape: [8, 33, 65], attrs: {dim: 1}}
  - {name: layer-norm, op: LayerNorm, inputs: [{shape: [64, 257]}, {shape: [257]}, {shape: [257]}]}
  - {name: group-norm, op: GroupNorm, inputs: [{shape: [2, 8, 9, 9]}, {shape: [8]}, {shape: [8]}],
     attrs: {num_groups: 4}}
  - name: cross-entropy
    op: CrossEntropyLoss
    inputs: [{shape: [64, 100]}, {shape: [64], dtype: int64, range: [0, 99]}]
  - {name: add-norm-quantise, op: AddRmsNormDynamicQuant, inputs: [{shape: [64, 257]}, {shape: [64, 257]}, {shape: [257]}]}
