- name: lstm-100-steps
  op: LSTM
  inputs:
    x: {shape: [100, 8, 128], dtype: float32}
    weight_ih: &weights [{shape: [512, 128], dtype: float32, range: [-0.09, 0.09]}]
    weight_hh: *weights
  attrs: {inputSize: 128, hiddenSize: 128}
