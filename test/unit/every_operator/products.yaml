sweep:
  T: [float16, bfloat16, float32]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-left: &left {shape: [3, 7], dtype: $T, fill: $F}
x-right: &right {shape: [7, 18], dtype: $T, fill: $F}
x-row: &row {shape: [18], dtype: $T, fill: $F}
x-left-bytes: &left_bytes {shape: [3, 7], dtype: int8, fill: $F}
x-right-bytes: &right_bytes {shape: [7, 18], dtype: int8, fill: $F}
x-heads: &heads {shape: [1, 3, 2, 4], dtype: $T, fill: $F}
x-square: &square {shape: [4, 4], dtype: $T, fill: $F}
x-tokens: &tokens {shape: [1, 3, 2], dtype: $T, fill: $F}
cases:
  - {name: product, op: $O, inputs: [*left, *right, *row], sweep: {O: [MatMul, BatchMatMul]}}
  - name: grouped-product
    op: GroupedMatmul
    inputs: [*left, {shape: [2, 7, 18], dtype: $T, fill: $F}]
    attrs: {group_list: [1, 3], split_item: 2}
  - {name: quantised-product, op: QuantMatmul, inputs: [*left_bytes, *right_bytes, *row]}
  - {name: quantised-weights, op: WeightQuantBatchMatmul, inputs: [*left, *right_bytes, *row, *row]}
  - name: quantised-experts
    op: GroupedMatmulSwigluQuant
    inputs: [*left_bytes, {shape: [2, 7, 18], dtype: int8, fill: $F}, {shape: [2, 18], dtype: $T, fill: $F},
             {shape: [3], dtype: $T, fill: $F}]
    attrs: {group_list: [1, 3]}
  - {name: attention, op: $O, inputs: [*heads, *heads, *heads], attrs: {is_causal: true}, sweep: {O: [MHA, GQA]}}
  - {name: latent-attention, op: MLA, inputs: [*heads, *heads, *heads, *heads, *heads], attrs: {numKVHeads: 2}}
  - name: sparse-attention
    op: SparseFlashAttention
    inputs: [*heads, *heads, *heads, {shape: [1, 3, 2, 2], dtype: int32, range: [0, 2]}]
    attrs: {scaleValue: 0.5, is_causal: true}
  - name: latent-prolog
    op: MlaProlog
    inputs: [{shape: [1, 3, 4], dtype: $T, fill: $F}, *square, *square, {shape: [1, 2, 2], dtype: $T, fill: $F}, *square,
             {shape: [4], dtype: $T, fill: $F}, {shape: [2], dtype: $T, fill: $F}, *tokens, *tokens]
    attrs: {n_heads: 1}
