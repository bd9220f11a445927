# Activations, norms, losses and quantisers; basics.yaml says what this is for.
sweep:
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-data: &x {shape: [3, 8], dtype: $T, fill: $F}
x-row: &row {shape: [8], dtype: $T, fill: $F}
x-heads: &heads {shape: [1, 3, 2, 4], dtype: $T, fill: $F}
x-table: &table {shape: [3, 2], dtype: $T, fill: $F}
x-weight: &weight {shape: [2, 4], dtype: float32, fill: $F}
x-floats: &floats [float16, bfloat16, float32, float64]
x-narrow: &narrow [float16, bfloat16, float32]
x-integers: &integers [int8, uint8, int16, uint16, int32, uint32, int64, uint64]
cases:
  - name: activation
    op: $O
    inputs: [*x]
    sweep: {O: [bench.Exp, Gelu, SwiGlu, Mish, Relu, Sigmoid, Silu], T: *floats}
  - {name: whole-relu, op: Relu, inputs: [*x], sweep: {T: *integers}}
  - {name: gcd, op: Gcd, direct: true, inputs: [*x, *row], sweep: {T: *integers}}
  - {name: masked-scale, op: MaskedScale, inputs: [*x, {shape: [3, 8], dtype: uint8, fill: $F}], sweep: {T: *floats}}
  - {name: layer-norm, op: LayerNorm, inputs: [*x, *row, *row], sweep: {T: *narrow}}
  - {name: group-norm, op: GroupNorm, inputs: [*x, *row, *row], attrs: {num_groups: 2}, sweep: {T: *floats}}
  - {name: sinkhorn, op: MhcSinkhorn, inputs: [{shape: [2, 3, 3], dtype: $T, fill: $F}], attrs: {iter_step: 3},
     sweep: {T: *floats}}
  - {name: cross-entropy, op: CrossEntropyLoss, inputs: [*x, {value: [7, 0, 2], dtype: int64}],
     attrs: {reduction: none}, sweep: {T: *floats}}
  - {name: adam, op: ApplyAdamW, inputs: [*x, *x, *x, *x], attrs: {lr: 0.1, beta1: 0.9, beta2: 0.5, weight_decay: 0.1},
     sweep: {T: *floats}}
  - {name: addcdiv, op: ForeachAddcdivScalar, inputs: {x1: [*x, *row], x2: [*x, *row], x3: [*x, *row]},
     attrs: {scalar: 0.5}, sweep: {T: *floats}}
  - {name: norms, op: ForeachNorm, inputs: {x: [*x, *row]}, attrs: {scalar: 3}, sweep: {T: *floats}}
  - {name: quant, op: DynamicQuant, inputs: [*x], sweep: {T: *narrow}}
  - {name: mx-quant, op: DynamicMxQuant, inputs: [*x], attrs: {blocksize: 3}, sweep: {T: *narrow}}
  - {name: norm-quant, op: AddRmsNormDynamicQuant, inputs: [*x, *x, *row], sweep: {T: *narrow}}
  - {name: swiglu-quant, op: DequantSwigluQuant, inputs: [{<<: *x, dtype: $X}], sweep: {X: [float16, bfloat16]}}
  - name: dequant
    op: DequantSwigluQuant
    inputs: [{<<: *x, dtype: int32}, {shape: [1, 8], dtype: float32, fill: $F}, {shape: [3], dtype: float32, fill: $F}]
  - {name: rotary, op: ApplyRotaryPosEmb, inputs: [*heads, *heads, *table, *table], sweep: {T: *floats}}
  - name: engram
    op: EngramGateFusion
    inputs: [*heads, *heads, {shape: [1, 3, 4], dtype: $T, fill: $F}, *weight, *weight, *weight,
             {shape: [8, 1, 2], dtype: float32, fill: $F}]
    attrs: {hc_mult: 2, hidden_size: 4, kernel_size: 2, dilation: 1}
    sweep: {T: *narrow}
