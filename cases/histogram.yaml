# `opsrun explain cases/histogram.yaml --arch all` shows where each of these runs.
op: Histogram
attrs: {bins: 10, min: -3, max: 3}
cases:
  - name: histogram-float16
    inputs:
      x: {shape: [100000], dtype: float16, fill: normal}
  - name: histogram-float64
    description: No chip has an AI Core kernel for float64
    expect_core: aicpu
    inputs:
      x: {shape: [100000], dtype: float64, fill: normal}
    outputs:
      y: {dtype: int64}
