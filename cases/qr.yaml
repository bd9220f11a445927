description: QR of a 64 x 32 float32 matrix that was saved with numpy.save
op: Qr
inputs:
  x: data/matrix.npy
attrs:
  mode: reduced
