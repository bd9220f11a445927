cases:
  - name: nchw-to-nhwc
    op: Permutation
    inputs:
      a: {shape: [2, 16, 28, 28], dtype: float16}
    attrs: {modeA: nchw, modeD: nhwc}

  - name: bias-and-gelu
    description: gelu(x) plus a bias per channel. A unary operator applies to one operand, before the sum.
    op: ElementwiseBinary
    inputs:
      a: {shape: [128, 768], fill: normal}
      c: {shape: [768]}
    attrs: {opA: gelu, modeA: [token, channel], modeC: [channel], modeD: [token, channel]}

  - name: attention-scores
    description: Q K^T / sqrt(64) for each batch and head
    op: Contraction
    shape: [2, 4, 128, 64]
    dtype: bfloat16
    attrs: {alpha: 0.125, modeA: bhqd, modeB: bhkd, modeD: bhqk}

  - name: batched-sum
    op: Reduction
    inputs:
      a: {shape: [8, 3000, 16], dtype: float16}
    attrs: {modeA: bnc, modeD: bc}
    outputs:
      d: {dtype: float32}

  - name: every-other-row-reversed
    op: Permutation
    inputs:
      a: {shape: [4, 3], dtype: int32, fill: arange, view: {shape: [2, 3], strides: [6, -1], offset: 2}}
    attrs: {modeA: ij, modeD: ij}
