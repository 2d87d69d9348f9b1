# Parallel WaveGAN at its published size. It wants a GPU.
architecture: parallel-wavegan
model:
  weight_norm: true
data:
  segment_frames: 100
train:
  steps: 400000
  batch_size: 8
  discriminator_start: 100000
  optimizer:
    name: radam
    learning_rate: 1.0e-4
    beta_2: 0.999
    epsilon: 1.0e-6
    clip_norm: 10
    schedule: {kind: stepwise, boundaries: [200000]}
  discriminator_optimizer:
    name: radam
    learning_rate: 5.0e-5
    beta_2: 0.999
    epsilon: 1.0e-6
    clip_norm: 1
    schedule: {kind: stepwise, boundaries: [200000]}
  validate_every: 5000
  checkpoint_every: 5000
