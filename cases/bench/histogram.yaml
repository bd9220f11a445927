# y is int64 so that no count is rounded or widened on any architecture.
op: Histogram
outputs: {y: {dtype: int64}}
cases:
  - name: histogram-f32
    inputs: {x: {shape: [16777216], dtype: float32}}
    attrs: {bins: 256, min: -1, max: 1}
  - name: histogram-f32-65536-bins
    inputs: {x: {shape: [16777216], dtype: float32}}
    attrs: {bins: 65536, min: -1, max: 1}
  - name: histogram-f16-automatic
    inputs: {x: {shape: [16777216], dtype: float16}}
    attrs: {bins: 100}
  - name: histogram-u8
    inputs: {x: {shape: [16777216], dtype: uint8, range: [0, 255]}}
    attrs: {bins: 256, min: 0, max: 255}
