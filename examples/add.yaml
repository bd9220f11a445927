# A 32-byte block holds 8 float32 values, so only N=128 has no tail.
name: add
op: ElementwiseBinary
sweep: {N: [126, 128]}
shape: [N]
dtype: float32
attrs: {alpha: 2, gamma: -0.5}
