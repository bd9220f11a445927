# Cases of our own, laid out as in a checkout of CANN Bench.
cases:
- operator: Softmax
  case_id: 1
  input_shape: [[64, 1000]]
  dtype: [float16]
  attrs: {dim: -1}
  value_range: [-4, 4]
  note: Along the last axis
- operator: Softmax
  case_id: 2
  input_shape: [[40, 17, 33]]
  dtype: [float32]
  attrs: {dim: 1}
  value_range: [-.inf, .inf]
  note: Along a middle axis, with infinities
