# N falls on and either side of multiples of 32 bytes for every dtype: a block holds 4 to 32 elements.
sweep:
  N: [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257]
  T: [int8, float16, float32, int64]
x-rows: &rows {shape: [3, N], dtype: $T, fill: edges}
x-longer: &longer {shape: [3, N + 2], dtype: $T, fill: edges}
cases:
  - {name: edge-transpose, op: Transpose, inputs: {x: *rows}, attrs: {perm: [1, 0]}}
  - {name: edge-broadcast, op: BroadcastTo, inputs: {x: *rows}, attrs: {shape: [2, 3, N]}}
  - {name: edge-tile, op: Tile, inputs: {x: *rows}, attrs: {multiples: [1, 3]}}
  - {name: edge-slice, op: Slice, inputs: {x: *longer}, attrs: {offsets: [1, 1], size: [2, N]}}
  - {name: edge-concat, op: ConcatD, inputs: {x: [*rows, *longer, *rows]}, attrs: {concat_dim: 1}}
  - {name: edge-pack, op: Pack, inputs: {x: [*rows, *rows]}, attrs: {axis: 1}}
  - name: edge-split
    op: Split
    inputs: {x: {shape: [3, 2 * N], dtype: $T, fill: edges}}
    attrs: {split_dim: 1, num_split: 2}
  - {name: edge-add-n, op: AddN, inputs: {x: [*rows, *rows, *rows]}}
