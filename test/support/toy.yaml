architecture: toy
train:
  steps: 40
  batch_size: 4
  log_every: 1
  optimizer: {learning_rate: 0.02, schedule: {kind: cosine, warmup_steps: 3}}
