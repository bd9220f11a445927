# Matrix products and attention, at sizes that fill no register evenly.
cases:
  - name: mat-mul
    op: MatMul
    sweep: {T: [float16, bfloat16, float32], M: [1, 37]}
    inputs: {x1: {shape: [M, 150], dtype: $T}, x2: {shape: [70, 150], dtype: $T}, bias: {shape: [70], dtype: $T}}
    attrs: {transpose_x2: true}
  - name: batch-mat-mul
    op: BatchMatMul
    inputs: {x1: {shape: [2, 3, 19, 40], dtype: float16}, x2: {shape: [3, 40, 21], dtype: float16}}
  - name: grouped-matmul
    op: GroupedMatmul
    inputs: {x: {shape: [40, 33], dtype: bfloat16}, weight: {shape: [3, 33, 50], dtype: bfloat16}}
    attrs: {group_list: [9, 9, 40]}
  - name: quant-matmul
    op: QuantMatmul
    inputs:
      x1: {shape: [21, 130], dtype: int8, range: [-128, 127]}
      x2: {shape: [130, 70], dtype: int8, range: [-128, 127]}
      scale: {shape: [70], dtype: float32, range: [0.002, 0.02]}
  - name: weight-quant-batch-matmul
    op: WeightQuantBatchMatmul
    inputs:
      x: {shape: [5, 130], dtype: float16}
      weight: {shape: [130, 70], dtype: int8, range: [-128, 127]}
      antiquantScale: {shape: [70], dtype: float16, range: [0.002, 0.02]}
  - name: gqa
    op: GQA
    sweep: {T: [float16, bfloat16], S: [1, 33]}
    inputs:
      query: {shape: [2, S, 6, 40], dtype: $T}
      key: {shape: [2, 50, 2, 40], dtype: $T}
      value: {shape: [2, 50, 2, 40], dtype: $T}
    attrs: {is_causal: true}
