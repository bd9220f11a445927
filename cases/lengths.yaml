# Outputs whose length depends on the data.
cases:
  - name: unique
    op: Unique
    sweep: {T: [uint8, int32, float16, float32], I: [false, true]}
    inputs: {x: {shape: [37, 129], dtype: $T, range: [0, 200]}}
    attrs: {return_inverse: $I}
  - name: nms
    op: NMS
    sweep: {N: [2, 65, 511]}
    inputs:
      boxes: {shape: [N, 4], dtype: float32, range: [0, 100]}
      scores: {shape: [N], dtype: float32, range: [0, 1]}
    attrs: {iou_threshold: 0.3}
