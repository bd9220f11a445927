sweep:
  T: [float16, bfloat16, float32]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-image: &image {shape: [2, 4, 5, 4], dtype: $T, fill: $F}
x-volume: &volume {shape: [1, 2, 3, 4, 5], dtype: $T, fill: $F}
x-bias: &bias {shape: [4], dtype: $T, fill: $F}
cases:
  - name: conv
    op: Conv2D
    inputs: [*image, {shape: [4, 4, 2, 2], dtype: $T, fill: $F}, *bias]
    attrs: {strides: [1, 2], pads: [1, 0, 0, 1]}
  - name: depthwise
    op: DepthwiseConv2D
    inputs: [*image, {shape: [4, 3, 3], dtype: $T, fill: $F}, *bias]
    attrs: {kernelSize: [3, 3], stride: [1, 1], padding: [1, 1], dilation: [1, 1], groups: 4}
  - name: filter-gradient
    op: Conv3DBackpropFilter
    inputs: [*volume, *volume]
    attrs: {strides: [1, 1, 1], pads: [0, 1, 0, 1, 1, 1], dilations: [1, 1, 1], filter_size: [2, 2, 2, 2, 3]}
  - name: dilation
    op: Dilation2D
    inputs: [*image, {shape: [2, 3, 4], dtype: $T, fill: $F}]
    attrs: {strides: [1, 1, 1, 1], rates: [1, 2, 1, 1]}
  - {name: adaptive-pool, op: AdaptiveAvgPool3D, inputs: [*volume], attrs: {output_size: [2, 2, 3]}}
