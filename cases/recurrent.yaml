- name: gru
  description: One layer of 16 units over 12 steps
  op: GRU
  inputs:
    x: {shape: [12, 3, 10], dtype: float32}
    weight_ih: [{shape: [48, 10], dtype: float32, range: [-0.25, 0.25]}]
    weight_hh: [{shape: [48, 16], dtype: float32, range: [-0.25, 0.25]}]
  attrs: {inputSize: 10, hiddenSize: 16}
- name: lstm
  description: One layer of 16 units in both directions, with biases
  op: LSTM
  inputs:
    x: {shape: [12, 3, 10], dtype: float16}
    weight_ih: [&from_input {shape: [64, 10], dtype: float16, range: [-0.25, 0.25]}, *from_input]
    weight_hh: [&from_state {shape: [64, 16], dtype: float16, range: [-0.25, 0.25]}, *from_state]
    bias_ih: &biases [&bias {shape: [64], dtype: float16, range: [-0.25, 0.25]}, *bias]
    bias_hh: *biases
  attrs: {inputSize: 10, hiddenSize: 16, bidirectional: true}
