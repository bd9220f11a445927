# The vendor's losses, gathers, scatters, quantisers, list operators and matrix products.
sweep:
  T: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, bfloat16, float32, float64, complex64,
      complex128]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-data: &x {shape: [3, 6], dtype: $T, fill: $F}
x-row: &row {shape: [6], dtype: $T, fill: $F}
x-column: &column {shape: [3], dtype: $T, fill: $F}
x-one: &one {shape: [1], dtype: $T, fill: ones}
x-rows: &rows {shape: [3], dtype: int32, range: [0, 2]}
x-places: &places {shape: [3, 6], dtype: int32, range: [0, 2]}
x-coordinates: &coordinates {value: [[2], [0], [1]], dtype: int32}
x-bytes: &bytes {shape: [3, 6], dtype: int8}
cases:
  - {name: nn-classes, op: $O, inputs: [*x, *rows, *row], sweep: {O: [ir.CrossEntropyLoss, NLLLoss]}}
  - {name: nn-classes-grad, op: CrossEntropyLossGrad, inputs: [*one, *x, *rows, *row], attrs: {label_smoothing: 0.1}}
  - {name: nn-pairs, op: $O, inputs: [*x, *x], sweep: {O: [SoftmaxCrossEntropyWithLogits, MseLoss]}}
  - {name: nn-sparse, op: SparseSoftmaxCrossEntropyWithLogits, inputs: [*x, *rows]}
  - {name: nn-max-sum, op: FusedCrossEntropyLossWithMaxSum,
     inputs: {logits_max: *column, sum_exp_logits: *column, predicted_logits: *column, vocab_parallel_logits: *x}}
  - {name: nn-mse-grad, op: MseLossGrad, inputs: [*x, *x, *one]}
  - {name: nn-gather-v2, op: GatherV2, inputs: {x: *x, indices: *rows, axis: 1}}
  - {name: nn-gather-elements, op: GatherElements, inputs: [*x, *places]}
  - {name: nn-gather-nd, op: GatherNd, inputs: [*x, *coordinates]}
  - {name: nn-scatter-nd, op: ScatterNdUpdate, inputs: [*x, *coordinates, *x]}
  - {name: nn-scatter-elements, op: ScatterElementsV2, inputs: [*x, *places, *x], attrs: {reduction: add}}
  - {name: nn-rows-added, op: $O, inputs: [*x, *rows, *x], sweep: {O: [ScatterAdd, InplaceAdd]}}
  - {name: nn-rows-subtracted, op: InplaceSub, inputs: [*x, *rows, *x]}
  - {name: nn-halves-subtracted, op: InplaceSub, inputs: [*x, *rows, *x], sweep: {T: [complex32]}}
  - {name: nn-embedding, op: EmbeddingDenseGrad, inputs: [*x, *rows], attrs: {num_weights: 4, scale_grad_by_freq: true}}
  - {name: nn-static-quant, op: AscendQuantV2, inputs: [*x, *row, *row]}
  - {name: nn-smooth-quant, op: ir.DynamicQuant, inputs: [*x, *row]}
  - {name: nn-dual-quant, op: DynamicMxQuantWithDualAxis, inputs: [*x]}
  - {name: nn-gated-quant, op: ir.DequantSwigluQuant, inputs: [*x], attrs: {quant_mode: dynamic}}
  - {name: nn-each-scalar, op: $O, inputs: {x: [*x, *row], scalar: *one},
     sweep: {O: [ForeachAddScalar, ForeachMulScalar, ForeachDivScalar, ir.ForeachNorm]}}
  - {name: nn-each-list, op: $O, inputs: {x: [*x, *row], scalars: {<<: *one, shape: [2]}},
     sweep: {O: [ForeachAddScalarList, ForeachMulScalarList, ForeachDivScalarList]}}
  - {name: nn-each-addcmul, op: ForeachAddcmulScalar, inputs: {x1: [*x], x2: [*x], x3: [*x], scalar: *one}}
  - {name: nn-each-lerp, op: ForeachLerpScalar, inputs: {x1: [*x], x2: [*x], weight: *one}}
  - {name: nn-each-sqrt, op: ForeachSqrt, inputs: {x: [*x, *row]}}
  - {name: nn-unscale, op: ForeachNonFiniteCheckAndUnscale, inputs: {scaled_grads: [*x], found_inf: *one, inv_scale: *one}}
  - {name: nn-product, op: MatMulV3, inputs: [*x, *x, *column], attrs: {transpose_x2: true, opImplMode: 64}}
  - {name: nn-batch-product, op: BatchMatMulV3, inputs: [*x, *x], attrs: {adj_x1: true}}
  - {name: nn-quant-product, op: QuantBatchMatmulV3, inputs: [*bytes, *bytes, *column],
     attrs: {dtype: $T, transpose_x2: true}, sweep: {T: [float16, bfloat16, float32]}}
  - {name: nn-weight-product, op: WeightQuantBatchMatmulV2, inputs: [*x, *bytes, *column, *column],
     attrs: {transpose_weight: true}, sweep: {T: [float16, bfloat16]}}
