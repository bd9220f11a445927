cases:
  - {name: cumsum-4096, op: Cumsum, inputs: [{shape: [4096, 4096]}], attrs: {axis: -1}}
  - {name: top-16-of-4096, op: TopK, inputs: [{shape: [4096, 4096]}], attrs: {k: 16, dim: -1}}
  - {name: sort-4096, op: Sort, inputs: [{shape: [1024, 4096]}]}
