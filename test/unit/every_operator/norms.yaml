# The vendor's activations, softmaxes and norms; basics.yaml says what this is for.
sweep:
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-t3x5: &t3x5 {shape: [3, 5], dtype: $T, fill: $F}
x-t6x2: &t6x2 {shape: [6, 2], dtype: $T, fill: $F}
x-t3x2: &t3x2 {shape: [3, 2], dtype: $T, fill: $F}
x-t5: &t5 {shape: [5], dtype: $T, fill: $F}
x-t1: &t1 {shape: [1], dtype: $T, fill: $F}
x-t3: &t3 {shape: [3], dtype: $T, fill: $F}
x-t3x1: &t3x1 {shape: [3, 1], dtype: $T, fill: $F}
x-t2x6x2: &t2x6x2 {shape: [2, 6, 2], dtype: $T, fill: $F}
x-t6: &t6 {shape: [6], dtype: $T, fill: $F}
x-t2x6: &t2x6 {shape: [2, 6], dtype: $T, fill: $F}
x-floats: &floats {T: [float16, bfloat16, float32, float64]}
cases:
  - {name: nn-relu-grad, op: ReluGrad, sweep: *floats, inputs: [*t3x5, *t3x5]}
  - {name: nn-leaky-relu, op: LeakyRelu, sweep: *floats, inputs: [*t3x5]}
  - {name: nn-leaky-relu-grad, op: LeakyReluGrad, sweep: *floats, inputs: [*t3x5, *t3x5],
     attrs: {negative_slope: 7}}
  - {name: nn-sigmoid, op: ir.Sigmoid, sweep: *floats, inputs: [*t3x5]}
  - {name: nn-sigmoid-grad, op: SigmoidGrad, sweep: *floats, inputs: [*t3x5, *t3x5]}
  - {name: nn-gelu, op: ir.Gelu, sweep: *floats, inputs: [*t3x5]}
  - {name: nn-gelu-v2, op: GeluV2, sweep: *floats, inputs: [*t3x5]}
  - {name: nn-gelu-grad, op: GeluGrad, sweep: *floats, inputs: [*t3x5, *t3x5, *t3x5]}
  - {name: nn-fast-gelu, op: FastGelu, sweep: *floats, inputs: [*t3x5]}
  - {name: nn-fast-gelu-grad, op: FastGeluGrad, sweep: *floats, inputs: [*t3x5, *t3x5]}
  - {name: nn-swish, op: Swish, sweep: *floats, inputs: [*t3x5],
     attrs: {scale: -3}}
  - {name: nn-swish-grad, op: SwishGrad, sweep: *floats, inputs: [*t3x5, *t3x5, *t3x5],
     attrs: {scale: -3}}
  - {name: nn-silu-grad, op: SiluGrad, sweep: *floats, inputs: [*t3x5, *t3x5]}
  - {name: nn-swi-glu, op: ir.SwiGlu, sweep: *floats, inputs: [*t6x2],
     attrs: {dim: 0}}
  - {name: nn-swi-glu-grad, op: SwiGluGrad, sweep: *floats, inputs: [*t3x2, *t6x2],
     attrs: {dim: 0}}
  - {name: nn-ge-glu-v2, op: GeGluV2, sweep: *floats, inputs: [*t6x2],
     attrs: {dim: 0}}
  - {name: nn-softmax-v2, op: SoftmaxV2, sweep: *floats, inputs: [*t3x5],
     attrs: {axes: [-1]}}
  - {name: nn-log-softmax-v2, op: LogSoftmaxV2, sweep: *floats, inputs: [*t3x5],
     attrs: {axes: [-1]}}
  - {name: nn-softmax-grad, op: SoftmaxGrad, sweep: *floats, inputs: [*t3x5, *t3x5],
     attrs: {axes: [-1]}}
  - {name: nn-log-softmax-grad, op: LogSoftmaxGrad, sweep: *floats, inputs: [*t3x5, *t3x5],
     attrs: {axis: [-1]}}
  - {name: nn-rms-norm, op: ir.RmsNorm, sweep: *floats, direct: true, inputs: [*t3x5, *t5]}
  - {name: nn-add-rms-norm, op: AddRmsNorm, sweep: *floats, inputs: [*t3x5, *t3x5, *t5]}
  - {name: nn-add-rms-norm-cast, op: AddRmsNormCast, sweep: *floats, inputs: [*t3x5, *t3x5, *t5]}
  - {name: nn-add-rms-norm-quant, op: AddRmsNormQuant, sweep: *floats,
     inputs: [*t3x5, *t3x5, *t5, *t1, *t5, null, *t5, *t5]}
  - {name: nn-rms-norm-grad, op: RmsNormGrad, sweep: *floats, inputs: [*t3x5, *t3x5, *t3, *t5]}
  - {name: nn-layer-norm, op: ir.LayerNorm, sweep: *floats, direct: true, inputs: [*t3x5, *t5, *t5],
     attrs: {begin_norm_axis: 1, begin_params_axis: -1}}
  - {name: nn-layer-norm-v3, op: LayerNormV3, sweep: *floats, direct: true, inputs: [*t3x5, *t5, *t5],
     attrs: {begin_norm_axis: 1, begin_params_axis: -1}}
  - {name: nn-layer-norm-v4, op: LayerNormV4, sweep: *floats, direct: true,
     inputs: [*t3x5, {value: [5], dtype: int32}, null, *t5]}
  - {name: nn-layer-norm-grad-v3, op: LayerNormGradV3, sweep: *floats, inputs: [*t3x5, *t3x5, *t3x1, *t3x1, *t5]}
  - {name: nn-layer-norm-grad, op: LayerNormGrad, sweep: *floats, inputs: [*t3x5, *t3x5, *t3x1, *t3x1, *t5]}
  - {name: nn-add-layer-norm, op: AddLayerNorm, sweep: *floats, inputs: [*t3x5, *t3x5, *t5, *t5, null],
     attrs: {additional_output: true}}
  - {name: nn-group-norm, op: ir.GroupNorm, sweep: *floats, inputs: [*t2x6x2, *t6, *t6],
     attrs: {num_groups: 2}}
  - {name: nn-group-norm-v2, op: GroupNormV2, sweep: *floats, inputs: [*t2x6x2, *t6, *t6],
     attrs: {num_groups: 2, eps: 0.0001}}
  - {name: nn-group-norm-silu, op: GroupNormSilu, sweep: *floats, inputs: [*t2x6x2],
     attrs: {num_groups: 2, eps: 0.0001}}
  - {name: nn-instance-norm, op: InstanceNorm, sweep: *floats, inputs: [*t2x6x2, *t6, *t6]}
  - {name: nn-batch-norm-v3, op: BatchNormV3, sweep: *floats, inputs: [*t2x6x2, *t6, *t6, *t6, *t6]}
  - {name: nn-in-infer-v2, op: INInferV2, sweep: *floats, inputs: [*t2x6x2, *t2x6, *t2x6, *t2x6, *t2x6]}
  - {name: nn-bn-training-update-v2, op: BNTrainingUpdateV2, sweep: *floats, inputs: [*t2x6x2, *t6, *t6, *t6, *t6],
     attrs: {epsilon: 0.01}}
  - {name: nn-bn-training-update-v3, op: BNTrainingUpdateV3, sweep: *floats, inputs: [*t2x6x2, *t6, *t6, *t6, *t6],
     attrs: {epsilon: 0.01}}
  - {name: nn-whole-relu-grad, op: ReluGrad, inputs: [&whole {shape: [3, 5], dtype: $T, fill: $F}, *whole],
     sweep: {T: [int8, uint8, int16, uint16, int32, uint32, int64, uint64]}}
