# Tacotron 2 at its published size. It needs a GPU and a day or more.
architecture: tacotron2
model:
  max_reduction_factor: 6
  window: [3, 6]
train:
  steps: 200000
  batch_size: 64
  gradual: [[0, 6, 64], [10000, 4, 32], [50000, 3, 32], [100000, 2, 32]]
  aligned_by: 5000
  optimizer:
    learning_rate: 1.0e-3
    weight_decay: 1.0e-3
    schedule: {kind: cosine, warmup_steps: 1000, hold: 0.25}
