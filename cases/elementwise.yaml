op: ElementwiseBinary
cases:
  - name: scaled-add
    shape: [256, 128]
    attrs: {alpha: 2, gamma: -0.5}
  - name: add-transposed
    description: d[i, j] = a[j, i] + c[i, j]
    inputs:
      a: {value: [[1, 2], [3, 4], [5, 6]]}
      c: {shape: [2, 3], fill: ones}
    attrs: {modeA: ji, modeC: ij}
