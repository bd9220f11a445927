# Strided copies, padding, diagonals, packing, distances and dropout.
sweep:
  T: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, bfloat16, float32, float64, complex64,
      complex128]
  F: [uniform, normal, zeros, ones, arange, edges, ttk]
x-data: &x {shape: [3, 4], dtype: $T, fill: $F}
x-row: &row {shape: [3], dtype: $T, fill: $F}
x-image: &image {shape: [4, 2, 2, 4], dtype: $T, fill: $F}
x-mask: &mask {shape: [16], dtype: uint8, range: [0, 255]}
x-chance: &chance {value: 0.75, dtype: float32}
cases:
  - {name: plain, op: $O, inputs: [*x], sweep: {O: [TensorMove, DiagFlat, DiagV2, Diag, Tril, Triu, AdjacentDifference]}}
  - {name: confusion, op: ConfusionTransposeD, inputs: [*x], attrs: {perm: [1, 0], shape: [2, 6], transpose_first: true}}
  - {name: depth, op: $O, inputs: [*image], attrs: {block_size: 2}, sweep: {O: [DepthToSpace, SpaceToDepth]}}
  - {name: to-batch, op: SpaceToBatchND, inputs: {x: *x}, attrs: {block_shape: [3], paddings: [[1, 1]]}}
  - {name: to-space, op: BatchToSpaceND, inputs: {x: *x}, attrs: {block_shape: [3], crops: [[1, 1]]}}
  - {name: im2col, op: Im2col, inputs: [*image], attrs: {ksizes: [2, 3], pads: [0, 0, 1, 0]}}
  - {name: roll, op: Roll, inputs: [*x], attrs: {shifts: [5]}}
  - {name: copies-slice, op: $O, inputs: {x: *x}, attrs: {begin: [2], end: [0], strides: [-1]},
     sweep: {O: [StridedSliceV2, StridedSliceV3]}}
  - {name: assign, op: StridedSliceAssignV2, inputs: {var: *x, input_value: *row},
     attrs: {begin: [1], end: [4], strides: [1], axes: [1]}}
  - {name: to-blocks, op: TransData, inputs: [*x], attrs: {src_format: ND, dst_format: FRACTAL_NZ}}
  - {name: unpack, op: Unpack, inputs: [*x], attrs: {num: 3}}
  - {name: expand, op: Expand, inputs: {x: *row}, attrs: {shape: [2, -1]}}
  - {name: pad, op: $O, inputs: {x: *x}, attrs: {paddings: [1, 0, -1, 1]}, sweep: {O: [Pad, PadV3, PadV3Grad]}}
  - {name: pad-value, op: PadV2, inputs: {x: *x, constant_values: {value: 7}}, attrs: {paddings: [1, 0, 0, 2]}}
  - {name: mirror, op: MirrorPad, inputs: {x: *x}, attrs: {paddings: [1, 0, 0, 2], mode: REFLECT}}
  - {name: set-diagonal, op: MatrixSetDiag, inputs: [*x, *row]}
  - {name: set-band, op: MatrixSetDiagV2, inputs: {input: *x, diagonal: {shape: [2, 3], dtype: $T, fill: $F}},
     attrs: {k: [1, 2]}}
  - {name: diagonal-part, op: DiagPart, inputs: [{shape: [3, 3], dtype: $T, fill: $F}]}
  - {name: vectors, op: $O, inputs: [*row, *row], sweep: {O: [Ger, Dot]}}
  - {name: distances, op: Cdist, inputs: [*x, *x], attrs: {p: $P}, sweep: {P: [0, 2, inf]}}
  - {name: stitch, op: DynamicStitch, inputs: {indices: [{value: [3, 0, 3], dtype: $I}], x: [*x]},
     sweep: {I: [int32, int64]}}
  - {name: ragged, op: RaggedBinCount, attrs: {size: 3}, sweep: {I: [int32, int64]},
     inputs: {splits: {value: [0, 1, 3], dtype: $I}, values: {value: [2, 3, 0], dtype: int32}, weights: *row}}
  - {name: signs, op: SignBitsPack, inputs: [*row], attrs: {size: 1}}
  - {name: masked, op: MaskedSelectV3, inputs: [*x, {value: [true, false, true, true], dtype: bool}]}
  - {name: bit-mask, op: DropOutDoMask, inputs: [*x, *mask, *chance]}
  - {name: byte-mask, op: DropOutDoMaskV3D, inputs: [*x, *mask], attrs: {keep_prob: 0.75}}
  - {name: dropout, op: DropOutV3, inputs: {x: *x, p: {value: 0.25}}, attrs: {seed: 7, offset: [0, 4]}}
  - {name: draw-mask, op: StatelessDropOutGenMask, inputs: {prob: {shape: [1], dtype: $T, fill: $F}},
     attrs: {shape: [9], seed: 7, seed1: 0}}
