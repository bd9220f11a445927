# The operators that order, index and route, in every dtype and fill.
sweep:
  T: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, bfloat16, float32, float64, complex64,
      complex128]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-data: &x {shape: [3, 7], dtype: $T, fill: $F}
x-places: &places {shape: [3, 7], dtype: int32, range: [0, 2]}
x-rows: &rows {shape: [3], dtype: int32, range: [0, 2]}
cases:
  - {name: along, op: $O, inputs: [*x], attrs: {dim: 1}, sweep: {O: [ArgMax, Cummin, Sort]}}
  - {name: top-k, op: TopK, inputs: [*x], attrs: {k: 3, dim: 1}}
  - {name: cumsum, op: Cumsum, inputs: {x: *x}, attrs: {axis: 1}}
  - {name: gather, op: Gather, inputs: [*x, *places]}
  - {name: scatter, op: Scatter, inputs: [*x, *places, *x], attrs: {dim: 0, reduce: $R}, sweep: {R: [update, add]}}
  - {name: segments, op: UnsortedSegmentSum, inputs: [*x, *rows], attrs: {num_segments: 3}}
  - {name: bench-slice, op: bench.StridedSlice, inputs: [*x], attrs: {begin: [0, 1], end: [3, -1], strides: [2, 1]}}
  - {name: gating, op: MoeGatingTopKSoftmax, inputs: [*x], attrs: {k: 2}}
  - {name: finalize, op: MoeFinalizeRouting, inputs: [*x, *rows]}
  - {name: re-routing, op: MoeReRouting, inputs: [*x, {value: [[0, 1], [1, 1]], dtype: int32}]}
