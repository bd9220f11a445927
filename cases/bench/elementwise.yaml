op: ElementwiseBinary
cases:
  - name: add-16m
    shape: [16777216]
  - name: scaled-add-16m
    shape: [16777216]
    attrs: {alpha: 1.5, gamma: -0.25}
  - name: transposed-add-4096
    shape: [4096, 4096]
    attrs: {modeA: ji, modeC: ij}
  - name: bias-add-4096
    inputs:
      a: {shape: [4096]}
      c: {shape: [4096, 4096]}
  - name: add-16m-bfloat16
    shape: [16777216]
    dtype: bfloat16
  - name: nchw-to-nhwc-16m
    op: Permutation
    shape: [64, 64, 64, 64]
    attrs: {modeA: nchw, modeD: nhwc}
  - name: trinary-tanh-16m
    op: ElementwiseTrinary
    shape: [16777216]
    attrs: {opA: tanh, alpha: 1.5, beta: 0.5, gamma: -0.25}
