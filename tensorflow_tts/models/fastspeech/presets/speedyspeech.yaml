# SpeedySpeech at its published size. It wants a GPU.
architecture: speedyspeech
train:
  steps: 100000
  batch_size: 64
  optimizer:
    learning_rate: 2.0e-3
    weight_decay: 0.001
    schedule: {kind: cosine, warmup_steps: 1000, floor: 0.05}
