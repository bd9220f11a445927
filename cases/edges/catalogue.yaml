# N falls on and either side of multiples of 32 bytes for every dtype: a block holds 4 to 32 elements.
sweep:
  N: [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257]
  T: [float16, float32, int32]
  F: [uniform, edges]
x-rows: &rows {shape: [3, N], dtype: $T, fill: $F}
cases:
  - {name: edge-add-n, op: AddN, inputs: {x: [*rows, *rows, *rows]}}
