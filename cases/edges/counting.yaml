# N falls on and either side of multiples of 32 bytes for every dtype: a block holds 4 to 32 elements.
sweep:
  N: [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257]
  T: [int8, float16, float32, int64]
  F: [uniform, edges]
x-data: &data {shape: [N], dtype: $T, fill: $F}
cases:
  - {name: edge-histogram, op: Histogram, inputs: [*data], attrs: {bins: 9, min: -1, max: 100}}
  - name: edge-histogram-bins
    op: HistogramV2
    sweep: {N: [1, 7, 8, 9, 15, 16, 17, 255, 256, 257]}
    inputs: [{shape: [1001], dtype: $T, fill: $F}, {value: [-1], dtype: $T}, {value: [1], dtype: $T}]
    attrs: {bins: $N}
  - {name: edge-histogram-own-range, op: Histogram, sweep: {F: [uniform, ones]}, inputs: [*data], attrs: {bins: 9}}
  - name: edge-bincount
    op: Bincount
    sweep: {T: [float32, int64]}
    inputs: {array: {shape: [N], dtype: int32, range: [0, 9]}, weights: *data}
    attrs: {size: 9}
