# FastSpeech with convolution blocks. It learns on a CPU in minutes.
architecture: fastspeech
model:
  encoder: {block: convolution, layers: 4, channels: 160, inner_channels: 480, kernel: 5, activation: relu, dropout: 0.1}
  decoder: {block: convolution, layers: 4, channels: 160, inner_channels: 400, kernel: 7, activation: relu, dropout: 0}
  predictor: {channels: 64, kernel: 5, dropout: 0.1}
  postnet: {layers: 0}
train:
  steps: 10000
  batch_size: 16
  batch_frames: 2600
  optimizer:
    learning_rate: 2.0e-3
    weight_decay: 0.02
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  validate_every: 500
  checkpoint_every: 250
loss:
  duration: 0.3
