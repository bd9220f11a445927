cases:
  - name: conv-3x3-64
    op: Conv2D
    inputs: {x: {shape: [8, 64, 56, 56]}, filter: {shape: [64, 64, 3, 3]}, bias: {shape: [64]}}
    attrs: {strides: [1, 1], pads: [1, 1, 1, 1]}
  - name: depthwise-3x3-128
    op: DepthwiseConv2D
    inputs: {x: {shape: [8, 128, 56, 56]}, weight: {shape: [128, 3, 3]}, bias: {shape: [128]}}
    attrs: {kernelSize: [3, 3], stride: [1, 1], padding: [1, 1], dilation: [1, 1], groups: 128}
