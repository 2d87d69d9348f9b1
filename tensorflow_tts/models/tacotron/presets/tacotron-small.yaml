# A narrow Tacotron that learns on a CPU in under an hour.
architecture: tacotron
model:
  encoder: {embedding_channels: 128, bank: 6, channels: 80, projection_channels: 96, highways: 2, dropout: 0.1}
  decoder:
    prenet_channels: 96
    units: 192
    layers: 1
    attention: {channels: 48, filters: 16, kernel: 21}
  postnet: {bank: 3, channels: 48, projection_channels: 64, highways: 1}
  reduction_factor: 5
  window: [2, 5]
train:
  steps: 10000
  batch_size: 16
  batch_frames: 6000
  aligned_by: 1000
  aligner_steps: 1200
  optimizer:
    name: muon
    learning_rate: 3.0e-3
    weight_decay: 0.02
    schedule: {kind: cosine, warmup_steps: 100, hold: 0.5}
  validate_every: 500
  checkpoint_every: 250
