cases:
  - name: unique-f16-inverse
    op: Unique
    inputs: {x: {shape: [4194304], dtype: float16}}
    attrs: {return_inverse: true}
  - name: unique-f32
    op: Unique
    inputs: {x: {shape: [4194304], dtype: float32}}
  - name: nms-4096
    op: NMS
    inputs:
      boxes: {shape: [4096, 4], dtype: float32, range: [0, 100]}
      scores: {shape: [4096], dtype: float32, range: [0, 1]}
    attrs: {iou_threshold: 0.5}
