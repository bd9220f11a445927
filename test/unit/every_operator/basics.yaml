# With the other files here: every operator, in every dtype and fill. Combinations that an operator does not take are unsupported.
sweep:
  T: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, bfloat16, float32, float64, complex64,
      complex128]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-data: &x {shape: [3, 7], dtype: $T, fill: $F}
x-row: &row {shape: [7], dtype: $T, fill: $F}
x-mask: &mask {shape: [3, 7], dtype: bool, fill: $F}
cases:
  - name: unary
    op: $O
    inputs: [*x]
    sweep: {O: [Abs, Cos, Erf, Exp, Floor, Log, LogicalNot, Neg, Qr, Rsqrt, Shape, Sin, Softmax, Sqrt, Square, Tanh]}
  - name: binary
    op: $O
    inputs: [*x, *x]
    sweep:
      O: [Add, AddN, BitwiseAnd, BitwiseOr, BitwiseXor, Div, DivNoNan, ElementwiseBinary, Equal, FloorDiv, FloorMod,
          Greater, GreaterEqual, Less, LessEqual, LogicalAnd, LogicalOr, Maximum, Minimum, Mod, Mul, NotEqual, Pack, Pow,
          RealDiv, SquaredDifference, Sub, TanhGrad]
  - {name: trinary, op: $O, inputs: [*x, *x, *x], sweep: {O: [ClipByValue, ClipByValueV2, ElementwiseTrinary]}}
  - {name: select, op: $O, inputs: [*mask, *x, *x], sweep: {O: [Select, SelectV2]}}
  - name: fold
    op: $O
    inputs: {x: *x}
    attrs: {axes: [1]}
    sweep: {O: [ReduceAll, ReduceAny, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum]}
  - {name: spread, op: $O, inputs: [*x], attrs: {dim: [1]}, sweep: {O: [ReduceStdV2, ReduceVar]}}
  - {name: concat, op: $O, inputs: {x: [*x, *x]}, attrs: {concat_dim: 1}, sweep: {O: [ConcatD, ConcatV2]}}
  - {name: shaped, op: $O, inputs: {x: *x}, attrs: {shape: [1, 3, 7]}, sweep: {O: [BroadcastTo, Reshape]}}
  - {name: arg-max, op: ArgMaxV2, inputs: {x: *x}, attrs: {dimension: 1}}
  - {name: bias, op: BiasAdd, inputs: [*x, *row]}
  - {name: bincount, op: Bincount, inputs: {array: {shape: [7], dtype: int32, range: [0, 4]}, weights: *row},
     attrs: {size: 5}}
  - {name: bincount-array, op: Bincount, inputs: [{shape: [7], dtype: $I, range: [0, 4]}], attrs: {size: 5},
     sweep: {I: [int8, uint8, int16, uint16, int32, uint32, int64, uint64]}}
  - {name: cast-from, op: Cast, inputs: [*x], attrs: {dst_type: float32}}
  - {name: cast-to, op: Cast, inputs: [{shape: [3, 7], fill: $F}], attrs: {dst_type: $T}}
  - {name: contraction, op: Contraction, inputs: [*x, *x], attrs: {modeA: ik, modeB: jk, modeD: ij}}
  - {name: histogram, op: Histogram, inputs: [*x], attrs: {bins: 5, min: 0, max: 9}}
  - {name: histogram-v2, op: HistogramV2, inputs: [*x, {value: [0], dtype: $T}, {value: [1], dtype: $T}]}
  - {name: masked-fill, op: MaskedFill, inputs: [*x, *mask, {shape: [1], dtype: $T, fill: $F}]}
  - {name: muls, op: Muls, inputs: [*x], attrs: {value: 3}}
  - {name: permutation, op: Permutation, inputs: [*x], attrs: {modeA: ij, modeD: ji}}
  - {name: reduction, op: Reduction, inputs: [*x], attrs: {modeA: ij, modeD: i}}
  - {name: rms-norm, op: RmsNorm, inputs: [*x, *row]}
  - {name: slice, op: Slice, inputs: {x: *x}, attrs: {offsets: [1, 1], size: [2, 5]}}
  - {name: split, op: Split, inputs: {x: *x}, attrs: {split_dim: 0, num_split: 3}}
  - {name: strided, op: StridedSlice, inputs: {x: *x}, attrs: {begin: [0, 6], end: [3, 0], strides: [2, -1]}}
  - {name: tile, op: Tile, inputs: {x: *x}, attrs: {multiples: [1, 2]}}
  - {name: transpose, op: Transpose, inputs: {x: *x}, attrs: {perm: [1, 0]}}
