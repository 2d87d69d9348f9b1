# A narrow HiFi-GAN with the light blocks of V3 and light discriminators. It learns on a CPU.
architecture: hifigan
model:
  channels: 128
  scales: [8, 8, 4]
  block_type: 2
  block_kernels: [3, 5]
  block_dilations: [[1, 2], [2, 6]]
discriminator:
  multi_period: {periods: [2, 3, 5], channels: [8, 32, 64], strides: [3, 3, 3]}
  multi_scale:
    scales: 1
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
