# N falls on and either side of multiples of 32 bytes for every dtype: a block holds 4 to 32 elements.
sweep:
  N: [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257]
  T: [float16, float32, int32]
  F: [uniform, edges]
x-rows: &rows {shape: [3, N], dtype: $T, fill: $F}
cases:
  - {name: edge-add, op: Add, inputs: [*rows, {shape: [N], dtype: $T, fill: $F}]}
  - {name: edge-less, op: Less, inputs: [*rows, {shape: [3, 1], dtype: $T, fill: $F}]}
  - {name: edge-select, op: SelectV2, inputs: [{shape: [3, N], dtype: bool}, *rows, *rows]}
  - {name: edge-cast, op: Cast, inputs: [*rows], attrs: {dst_type: int8}}
  - {name: edge-sqrt, op: Sqrt, sweep: {T: [float16, bfloat16, float32]}, inputs: [*rows]}
  - {name: edge-reduce-sum, op: ReduceSum, inputs: {x: *rows}, attrs: {axes: [1]}}
  - {name: edge-reduce-min, op: ReduceMin, inputs: {x: *rows}, attrs: {axes: [0]}}
  - name: edge-arg-max
    op: ArgMaxV2
    inputs: {x: {shape: [3, N + 1], dtype: $T, fill: $F}}
    attrs: {dimension: 1}
  - name: edge-strided-slice
    op: StridedSlice
    inputs: {x: {shape: [3, N + 2], dtype: $T, fill: $F}}
    attrs: {begin: [0, N], end: [3, 0], strides: [2, -1]}
