# Resampling and recurrent layers; basics.yaml says what this is for.
sweep:
  T: [float16, bfloat16, float32]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-image: &image {shape: [1, 2, 3, 5], dtype: $T, fill: $F}
x-steps: &steps {shape: [3, 2, 2], dtype: $T, fill: $F}
x-thirds: &thirds {shape: [6, 2], dtype: $T}
x-quarters: &quarters {shape: [8, 2], dtype: $T}
cases:
  - {name: resize, op: ResizeBilinear, inputs: [*image], attrs: {output_size: [4, 2]}}
  - name: grid
    op: GridSampler3D
    inputs: [{shape: [1, 2, 3, 2, 4], dtype: $T, fill: $F}, {shape: [1, 2, 2, 3, 3], dtype: $T}]
    attrs: {interpolation_mode: $M}
    sweep: {M: [bilinear, nearest]}
  - name: regions
    op: ROIAlign
    inputs: [*image, {shape: [2, 5], dtype: $T}]
    attrs: {outputHeight: 2, outputWidth: 2, spatial_scale: 1}
  - {name: gru, op: GRU, inputs: {x: *steps, weight_ih: [*thirds], weight_hh: [*thirds]}, attrs: {inputSize: 2, hiddenSize: 2}}
  - name: lstm
    op: LSTM
    inputs: {x: *steps, weight_ih: [*quarters], weight_hh: [*quarters]}
    attrs: {inputSize: 2, hiddenSize: 2}
