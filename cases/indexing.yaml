sweep: {T: [float16, float32]}
x-rows: &x {shape: [33, 257], dtype: $T}
cases:
  - {name: argmax, op: ArgMax, inputs: [*x], attrs: {dim: -1}}
  - {name: topk, op: TopK, inputs: [*x], attrs: {k: 8, dim: -1}}
  - {name: sort, op: Sort, inputs: [*x], attrs: {dim: 0}}
  - {name: cumsum, op: Cumsum, inputs: [*x], attrs: {axis: -1}}
  - {name: cummin, op: Cummin, inputs: [*x], attrs: {dim: -1}}
  - {name: gather, op: Gather, inputs: [*x, {shape: [20, 257], dtype: int32, range: [0, 32]}]}
  - {name: scatter-add, op: Scatter, attrs: {dim: 0, reduce: add},
     inputs: [*x, {shape: [33, 257], dtype: int32, range: [0, 32]}, *x]}
  - {name: segment-sum, op: UnsortedSegmentSum, inputs: [*x, {shape: [33], dtype: int32, range: [0, 4]}],
     attrs: {num_segments: 5}}
  - {name: moe-gating, op: MoeGatingTopKSoftmax, inputs: [*x], attrs: {k: 4}}
