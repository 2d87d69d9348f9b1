# One narrow stack of Parallel WaveGAN with a light discriminator. It learns on a CPU, though more
# slowly than the other vocoders, since every layer works at the sample rate.
architecture: parallel-wavegan
model:
  layers: 8
  stacks: 1
  channels: 16
  gate_channels: 32
  skip_channels: 16
  conditioning: {channels: 32}
discriminator:
  layers: 6
  channels: 16
data:
  segment_frames: 16
stft_resolutions: [[256, 64, 256], [1024, 256, 1024]]
train:
  steps: 30000
  batch_size: 4
  discriminator_start: 10000
  optimizer:
    learning_rate: 3.0e-3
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
  adversarial: 0.2
