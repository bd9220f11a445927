op: Contraction
cases:
  - name: gemm-1024
    shape: [1024, 1024]
    inputs: {a: {}, b: {}}
    attrs: {modeA: mk, modeB: kn, modeD: mn}
  - name: contraction-mhkn-ukvh
    shape: [32, 32, 32, 32]
    inputs: {a: {}, b: {}}
    attrs: {modeA: mhkn, modeB: ukvh, modeD: munv}
  - name: attention-scores-large
    shape: [4, 12, 512, 64]
    inputs: {a: {}, b: {}}
    attrs: {alpha: 0.125, modeA: bhqd, modeB: bhkd, modeD: bhqk}
