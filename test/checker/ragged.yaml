# Sizes past one tile, block or task, for builds that are too slow to emulate under the whole test suite.
cases:
  - {name: qr, op: Qr, shape: $S, dtype: $T,
     sweep: {S: [[19, 5, 7], [3, 33, 17], [70, 67], [2500, 5]], T: [float16, float32, float64, complex64]}}
  - {name: histogram, op: Histogram, inputs: [{shape: [70001], dtype: $T}], attrs: {bins: $B},
     sweep: {T: [float16, float32, float64, uint8, int32, int64], B: [7, 5000]}}
  - {name: transposed, op: ElementwiseBinary, shape: [131, 131], dtype: $T, attrs: {alpha: 3, modeA: ji, modeC: ij},
     sweep: {T: [int8, float16, bfloat16, float32, float64, complex64]}}
  - {name: function, op: Permutation, inputs: [{shape: [1003], fill: edges}], attrs: {opA: $F, modeA: i, modeD: i},
     sweep: {F: [exp, log, tanh, sin, gelu, sigmoid]}}
  - {name: fold, op: $O, shape: [67, 301], dtype: $T, attrs: {axes: [$A]},
     sweep: {O: [ReduceSum, ReduceMax], T: [int32, float16, float32], A: [0, 1]}}
  - {name: product, op: Contraction, shape: [2, 37, 37], dtype: $T, attrs: {modeA: bmk, modeB: bnk, modeD: bmn},
     sweep: {T: [int32, float32, complex64]}}
  - {name: column, op: $O, inputs: [{shape: [5, 131], dtype: $T}, {shape: [5, 1], dtype: $T}],
     sweep: {O: [Sub, Less], T: [int8, float16, float32, float64]}}
  - {name: cast, op: Cast, inputs: [{shape: [1003], dtype: $T, range: [-400, $H]}], attrs: {dst_type: $U},
     sweep: {T: [float32, float64, int64], H: [400, 90000], U: [int8, uint16, int64, float16, bfloat16, float64]}}
  - {name: thin, op: Contraction, inputs: [{shape: [2, 41], dtype: $T}, {shape: [41, $N], dtype: $T}],
     attrs: {alpha: -1, modeA: mk, modeB: kn, modeD: mn}, sweep: {T: [int32, float32, complex64], N: [1, 3, 37]}}
  - {name: tail, op: Permutation, inputs: [{value: [-745, -720, -699], dtype: complex128}],
     attrs: {opA: silu, modeA: i, modeD: i}}
  - {name: squares, op: LayerNorm, inputs: [{shape: [5, $N], dtype: $T, range: [1, 4]}],
     sweep: {T: [float16, bfloat16, float32], N: [161, 8195]}}
  - {name: gelu-tail, op: Gelu, inputs: [{shape: [1003], dtype: float32, range: [-20, 8]}]}
  - {name: gcd, op: Gcd, inputs: [{shape: [3, 201], dtype: $T, fill: edges}, {shape: [201], dtype: $T}],
     sweep: {T: [int16, int32, int64]}}
