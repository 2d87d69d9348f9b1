# HiFi-GAN V1 at its published size. It wants a GPU. For V2: --set model.channels=128
architecture: hifigan
model:
  weight_norm: true
  block_weight_norm: true
train:
  steps: 2500000
  batch_size: 16
  optimizer:
    learning_rate: 2.0e-4
    beta_1: 0.8
    beta_2: 0.99
    weight_decay: 0.01
    clip_norm: null
    schedule: {kind: stepwise, boundaries: [550000, 1100000, 1650000, 2200000]}
  discriminator_optimizer:
    learning_rate: 2.0e-4
    beta_1: 0.8
    beta_2: 0.99
    weight_decay: 0.01
    clip_norm: null
    schedule: {kind: stepwise, boundaries: [550000, 1100000, 1650000, 2200000]}
  validate_every: 5000
  checkpoint_every: 5000
