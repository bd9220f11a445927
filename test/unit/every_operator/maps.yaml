# Totals, more maps, and generators.
sweep:
  T: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, bfloat16, float32, float64, complex64,
      complex128]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-data: &x {shape: [2, 5], dtype: $T, fill: $F}
x-one: &one {shape: [1], dtype: $T, fill: $F}
cases:
  - name: one
    op: $O
    inputs: [*x]
    sweep:
      O: [Acos, AdaCast, Asin, Atan, Atanh, BiasAddGrad, Ceil, Erfc, Expm1, Invert, IsFinite, IsInf, IsNan, IsNegInf,
          IsPosInf, Log1p, OnesLike, PopulationCount, Power, Round, Sign, Signbit, Sinc, Trunc, ZerosLike]
  - name: two
    op: $O
    inputs: [*x, *x]
    sweep:
      O: [AssignAdd, AssignSub, DataCompare, IsClose, KLDivV2, RightShift, RsqrtGrad, SqrtGrad, SquareSumAll,
          TensorEqual, TruncateDiv, TruncateMod]
  - {name: three, op: $O, inputs: [*x, *x, *x], sweep: {O: [AxpyV2, Lerp]}}
  - {name: factor, op: $O, inputs: [*x, *x, *one], sweep: {O: [FusedMulAddN, FusedMulAddNL2loss]}}
  - {name: four, op: $O, inputs: [*x, *x, *x, *one], sweep: {O: [Addcdiv, Addcmul, ClipByNormNoDivSum]}}
  - {name: list, op: $O, inputs: {x: [*x, *x]}, sweep: {O: [Eltwise, GetShape]}}
  - {name: valued, op: $O, inputs: [*x], attrs: {value: 3}, sweep: {O: [Adds, Fills]}}
  - {name: arg, op: $O, inputs: [*x], attrs: {dimension: 1}, sweep: {O: [ArgMaxWithValue, ArgMin, ArgMinWithValue]}}
  - {op: Axpy, inputs: [*x, *x], attrs: {alpha: 0.5}}
  - {op: ir.MaskedScale, inputs: [*x, *x], attrs: {value: 0.5}}
  - {op: NanToNum, inputs: [*x], attrs: {nan: 1, posinf: 2, neginf: 3}}
  - {op: SquareSumV1, inputs: [*x], attrs: {axis: [1]}}
  - {op: GroupedBiasAddGrad, inputs: [*x, {shape: [3], dtype: int32}]}
  - {op: Fill, inputs: {value: *one}, attrs: {dims: [2, 3]}}
  - {op: OneHot, inputs: {x: *x, on_value: {value: 5}, off_value: {value: 2}}, attrs: {depth: 3}}
  - {op: Range, inputs: {start: {value: 1, dtype: $T}}, attrs: {limit: 9, delta: 2}}
  - {op: LinSpace, inputs: {start: {value: 1, dtype: $T}}, attrs: {stop: 9, num: 4}}
  - {op: Eye, attrs: {num_rows: 3, dtype: $T}}
