# N falls on and either side of multiples of 32 bytes for every dtype: a block holds 4 to 32 elements.
sweep:
  N: [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257]
  T: [int8, float16, bfloat16, float32, int64]
  F: [uniform, edges]
x-rows: &rows {shape: [3, N], dtype: $T, fill: $F}
x-row: &row {shape: [N], dtype: $T, fill: $F}
x-columns: &columns {shape: [N, 3], dtype: $T, fill: $F}
cases:
  - {name: edge-permutation, op: Permutation, inputs: [*rows], attrs: {modeA: ij, modeD: ji}}
  - {name: edge-binary, op: ElementwiseBinary, inputs: [*rows, *row]}
  - {name: edge-trinary, op: ElementwiseTrinary, inputs: [*rows, *row, *rows], attrs: {opAB: mul, opABC: max}}
  - {name: edge-row-sums, op: Reduction, inputs: [*rows], attrs: {modeA: ij, modeD: i}}
  - {name: edge-column-maxima, op: Reduction, inputs: [*rows], attrs: {modeA: ij, modeD: j, opReduce: max}}
  - {name: edge-gemm-depth, op: Contraction, inputs: [*rows, *columns], attrs: {modeA: ik, modeB: kj, modeD: ij}}
  - name: edge-gemm-width
    op: Contraction
    inputs: [{shape: [5, 3], dtype: $T, fill: $F}, *rows]
    attrs: {modeA: ik, modeB: kj, modeD: ij}
  - name: edge-function
    op: Permutation
    sweep: {T: [float16, bfloat16, float32], F: [edges], OP: [exp, gelu]}
    inputs: [*row]
    attrs: {opA: $OP, modeA: i, modeD: i}
