# A narrow Glow-TTS that learns on a CPU in under an hour.
architecture: glow-tts
model:
  prenet: {layers: 2, channels: 128, inner_channels: 256}
  encoder: {layers: 2, channels: 128, inner_channels: 256, head_channels: 48}
  predictor: {channels: 96, dropout: 0.2}
  flow: {blocks: 6, layers: 2, channels: 96, kernel: 3, dropout: 0}
train:
  steps: 10000
  batch_size: 16
  batch_frames: 2600
  optimizer:
    name: muon
    learning_rate: 3.0e-3
    weight_decay: 0.02
    schedule: {kind: cosine, warmup_steps: 100, hold: 0.5}
  validate_every: 500
  checkpoint_every: 250
