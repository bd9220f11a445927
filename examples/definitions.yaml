# A case for each function of torch_ops.py and numpy_ops.py.
- name: rms_norm
  op: torch_ops.py:rms_norm
  inputs: {x: {shape: [8, 4100], dtype: bf16}, gamma: {shape: [4100], dtype: bf16}}
- name: add_rms_norm_quant
  op: torch_ops.py:add_rms_norm_quant
  inputs: [{shape: [8, 4100], dtype: bf16}, {shape: [8, 4100], dtype: bf16}, {shape: [4100], dtype: bf16}]
  attrs: {epsilon: 1e-5}
- name: swiglu
  op: torch_ops.py:swiglu
  inputs: {x: {shape: [8, 2752], dtype: fp16, range: [-4, 4]}}
- name: rope
  op: torch_ops.py:rope
  inputs:
    x: {shape: [2, 4, 33, 64], dtype: bf16}
    cos: {shape: [33, 64], dtype: bf16}
    sin: {shape: [33, 64], dtype: bf16}
- name: attention
  op: torch_ops.py:attention
  inputs:
    q: &heads {shape: [2, 4, 65, 64], dtype: fp16, fill: normal}
    k: *heads
    v: *heads
  attrs: {causal: true}
- name: moe_gating
  op: torch_ops.py:moe_gating
  inputs: {logits: {shape: [33, 64], fill: normal}}
  attrs: {k: 4}
- name: adamw
  op: torch_ops.py:adamw
  inputs: {param: {shape: [1000]}, grad: {shape: [1000]}, m: {shape: [1000]}, v: {shape: [1000], range: [0, 1]}}
  attrs: {step: 10}
- name: softmax
  op: numpy_ops.py:softmax
  inputs: {x: {shape: [8, 1000], dtype: fp16, range: [-4, 4]}}
- name: layer_norm
  op: numpy_ops.py:layer_norm
  inputs: [{shape: [8, 770], dtype: fp16}, {shape: [770], dtype: fp16}, {shape: [770], dtype: fp16}]
- name: quant_matmul
  op: numpy_ops.py:quant_matmul
  inputs:
    a: {shape: [17, 130], dtype: int8, range: [-128, 127]}
    b: {shape: [130, 33], dtype: int8, range: [-128, 127]}
    scale: {shape: [33], range: [0.001, 0.01]}
