# A narrow VITS for a CPU.
architecture: vits
model:
  encoder: {layers: 3, channels: 96, inner_channels: 256, head_channels: 48}
  durations: {splines: 2, layers: 2, channels: 48, dropout: 0.2}
  flow: {blocks: 2, layers: 2, channels: 64}
  posterior: {layers: 3, channels: 80}
  decoder:
    channels: 128
    scales: [8, 8, 4]
    block_type: 2
    block_kernels: [3, 5]
    block_dilations: [[1, 3], [2, 6]]
  latent_channels: 48
  speaker_channels: 64
data:
  segment_frames: 32
loss: {adversarial: 4, feature_matching: 8}
train:
  steps: 10000
  batch_size: 8
  batch_frames: 2000
  optimizer:
    name: muon
    learning_rate: 2.0e-3
    weight_decay: 0.01
    schedule: {kind: cosine, warmup_steps: 100, hold: 0.5}
  discriminator_start: 3000
  discriminator_optimizer:
    learning_rate: 1.0e-3
    beta_1: 0.8
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  validate_every: 500
  checkpoint_every: 250
