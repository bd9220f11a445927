op: Reduction
cases:
  - {name: sum-inner-4096, shape: [4096, 4096], attrs: {modeA: ij, modeD: i}}
  - {name: sum-outer-4096, shape: [4096, 4096], attrs: {modeA: ij, modeD: j}}
  - {name: sum-middle-256, shape: [256, 256, 256], attrs: {modeA: ijk, modeD: ik}}
  - {name: sum-points, shape: [5592405, 3], attrs: {modeA: ij, modeD: j}}
  - {name: max-16m, shape: [16777216], attrs: {modeA: i, modeD: "", opReduce: max}}
