- name: resize-bilinear
  description: Doubles the height and the width of a batch of images
  op: ResizeBilinear
  inputs: {x: {shape: [2, 3, 21, 17], dtype: float16}}
  attrs: {scale_factor: [2, 2]}
- name: grid-sampler-3d
  description: Reads a volume at scattered points, some of them outside it
  op: GridSampler3D
  inputs:
    x: {shape: [2, 3, 5, 6, 7], dtype: float32}
    grid: {shape: [2, 4, 3, 5, 3], dtype: float32, range: [-1.2, 1.2]}
- name: roi-align
  description: Pools two boxes of a feature map into 3 x 3 bins each
  op: ROIAlign
  inputs:
    x: {shape: [2, 4, 16, 20], dtype: float32}
    boxes: {value: [[0, 4, 6, 50, 41], [1, 22.5, 3, 70, 58]], dtype: float32}
  attrs: {outputHeight: 3, outputWidth: 3, spatial_scale: 0.25, aligned: true}
