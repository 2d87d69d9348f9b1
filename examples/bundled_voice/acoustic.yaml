preset: fastspeech2-small
model:
  encoder: {block: conformer, layers: 4, channels: 144, inner_channels: 432, kernel: 5, heads: 2, head_channels: 48, attention_dropout: 0}
  decoder: {layers: 6, channels: 176, inner_channels: 440, kernel: 7}
  predictor: {channels: 64, kernel: 3}
  contour: {block: convolution, layers: 3, channels: 80, inner_channels: 160, kernel: 13, activation: relu, dropout: 0}
  sentence_positions: true
  noise_channels: 16
discriminator: {}
train: {validate_every: 1000, checkpoint_every: 1000}
loss: {pitch: 0.3, pitch_range: 0.1}
