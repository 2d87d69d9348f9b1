# 2.1 M weights, so that the voice's TFLite export stays under 15 MB with its lexicon.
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
  steps: 70000
  discriminator_start: 45000
  discriminator_optimizer:
    learning_rate: 5.0e-4
    beta_1: 0.8
    schedule: {kind: constant, warmup_steps: 20}
  save_discriminator: true
  validate_every: 2000
  checkpoint_every: 1000
loss: {pitch: 0.3, pitch_range: 0.1}
