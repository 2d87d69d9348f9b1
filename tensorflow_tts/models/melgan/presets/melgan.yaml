# MelGAN at its published size. It wants a GPU.
# For MelGAN-STFT, see examples/melgan.
architecture: melgan
model:
  weight_norm: true
train:
  steps: 2000000
  batch_size: 16
  optimizer: {learning_rate: 1.0e-4, beta_1: 0.5, beta_2: 0.9, clip_norm: null}
  discriminator_optimizer: {learning_rate: 1.0e-4, beta_1: 0.5, beta_2: 0.9, clip_norm: null}
  validate_every: 5000
  checkpoint_every: 5000
