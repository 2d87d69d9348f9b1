# FastSpeech at its published size. It wants a GPU.
architecture: fastspeech
model:
  predictor: {order: norm-relu6}
train:
  steps: 200000
  batch_size: 16
  optimizer:
    learning_rate: 5.0e-4
    weight_decay: 0.001
    schedule: {kind: cosine, warmup_steps: 1000, floor: 0.05}
