# Multi-band MelGAN at its published size. It wants a GPU.
architecture: mb-melgan
model:
  weight_norm: true
  pqmf: {cutoff: 0.142}
discriminator:
  max_channels: 512
  strides: [4, 4, 4]
train:
  steps: 1000000
  batch_size: 64
  discriminator_start: 200000
  optimizer:
    learning_rate: 5.0e-4
    beta_2: 0.999
    clip_norm: 10
    schedule: {kind: stepwise, boundaries: [200000, 300000, 400000, 500000, 600000, 700000]}
  discriminator_optimizer:
    learning_rate: 2.5e-4
    beta_2: 0.999
    clip_norm: 10
    schedule: {kind: stepwise, boundaries: [100000, 200000, 300000, 400000, 500000]}
  validate_every: 5000
  checkpoint_every: 5000
