# A narrow MelGAN with spectral losses and a light discriminator. It learns on a CPU.
architecture: melgan
model:
  channels: 192
  scales: [4, 4, 4, 4]
  stacks: 2
  padding: zeros
  stack_padding: zeros
discriminator:
  scales: 2
  channels: 8
  max_channels: 64
  strides: [4, 4, 4]
  span: 2
  group_channels: null
data:
  segment_frames: 24
stft_resolutions: [[256, 64, 256], [1024, 256, 1024]]
train:
  steps: 30000
  batch_size: 8
  discriminator_start: 4000
  optimizer:
    learning_rate: 1.5e-3
    beta_1: 0.8
    beta_2: 0.99
    clip_norm: 10
    schedule: {kind: cosine, warmup_steps: 100, hold: 0.5}
  discriminator_optimizer:
    learning_rate: 5.0e-4
    beta_1: 0.8
    beta_2: 0.99
    clip_norm: 10
  log_every: 100
loss:
  stft: 1
  mel: 1
  adversarial: 0.1
  feature_matching: 0.2
