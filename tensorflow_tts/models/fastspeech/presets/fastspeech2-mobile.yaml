# The bundled voice's acoustic model: as large as a TFLite export of 15 MB allows, with its lexicon.
preset: fastspeech2-small
model:
  encoder:
    block: conformer
    layers: 4
    channels: 144
    inner_channels: 432
    kernel: 5
    heads: 2
    head_channels: 48
    attention_dropout: 0
  decoder: {layers: 6, channels: 176, inner_channels: 440, kernel: 7}
  predictor: {channels: 64, kernel: 3}
  contour: {block: convolution, layers: 3, channels: 80, inner_channels: 160, kernel: 13, activation: relu, dropout: 0}
  sentence_positions: true
  noise_channels: 16
discriminator: {}
train:
  steps: 12000
  batch_size: 32
  batch_frames: 5200
  optimizer: {name: muon, learning_rate: 3.0e-3, beta_1: 0.95, weight_decay: 0.05}
  discriminator_start: 7000
  discriminator_optimizer:
    learning_rate: 5.0e-4
    beta_1: 0.8
    schedule: {kind: constant, warmup_steps: 20}
  save_discriminator: true
  validate_every: 500
  checkpoint_every: 250
loss: {pitch: 0.3, pitch_range: 0.1}
