cases:
  - name: conv-3x3
    op: Conv2D
    inputs:
      x: {shape: [2, 16, 28, 28], dtype: float16}
      filter: {shape: [32, 16, 3, 3], dtype: float16}
      bias: {shape: [32], dtype: float16}
    attrs: {strides: [1, 1], pads: [1, 1, 1, 1]}

  - name: depthwise-strided
    op: DepthwiseConv2D
    inputs:
      x: {shape: [2, 24, 28, 28], dtype: bfloat16}
      weight: {shape: [24, 3, 3], dtype: bfloat16}
      bias: {shape: [24], dtype: bfloat16}
    attrs: {kernelSize: [3, 3], stride: [2, 2], padding: [1, 1], dilation: [1, 1], groups: 24}

  - name: pool-to-uneven-boxes
    op: AdaptiveAvgPool3D
    inputs:
      x: {shape: [2, 8, 7, 11, 14]}
    attrs: {output_size: [3, 4, 5]}
