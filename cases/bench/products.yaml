cases:
  - name: mat-mul-float16
    op: MatMul
    inputs: {x1: {shape: [1024, 1024], dtype: float16}, x2: {shape: [1024, 1024], dtype: float16}}
  - name: quant-matmul-1024
    op: QuantMatmul
    inputs:
      x1: {shape: [512, 2048], dtype: int8}
      x2: {shape: [2048, 1024], dtype: int8}
      scale: {shape: [1024], dtype: float32}
  - name: causal-attention
    op: MHA
    shape: [1, 512, 8, 128]
    dtype: float16
    inputs: {query: {}, key: {}, value: {}}
    attrs: {is_causal: true}
