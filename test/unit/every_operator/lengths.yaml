sweep:
  T: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, bfloat16, float32, float64]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
cases:
  - name: unique
    op: Unique
    inputs: [{shape: [3, 7], dtype: $T, fill: $F}]
    attrs: {return_inverse: $I}
    sweep: {I: [false, true]}
  - name: nms
    op: NMS
    inputs: [{shape: [9, 4], dtype: $T, fill: $F}, {shape: [9], dtype: $T, fill: $F}]
    attrs: {iou_threshold: 0.3}
