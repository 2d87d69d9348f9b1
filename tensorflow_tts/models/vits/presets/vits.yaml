# VITS as published, which is also the size of Piper's `high` voices. It needs a GPU and days.
architecture: vits
discriminator:
  multi_period: {}
  multi_scale: {scales: 1, slope: 0.1}
  spectral: null
data:
  segment_frames: 32
train:
  steps: 800000
  batch_size: 32
  optimizer:
    learning_rate: 2.0e-4
    beta_1: 0.8
    beta_2: 0.99
    weight_decay: 0.01
    clip_norm: null
    schedule: {kind: cosine, warmup_steps: 1000, floor: 0.2}
  discriminator_optimizer:
    learning_rate: 2.0e-4
    beta_1: 0.8
    beta_2: 0.99
    weight_decay: 0.01
    clip_norm: null
    schedule: {kind: cosine, warmup_steps: 1000, floor: 0.2}
  validate_every: 5000
  checkpoint_every: 5000
