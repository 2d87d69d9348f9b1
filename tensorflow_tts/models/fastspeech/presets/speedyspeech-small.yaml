# SpeedySpeech with fewer blocks. It learns on a CPU in minutes.
architecture: speedyspeech
model:
  encoder: {layers: 4, kernel: 3, dilations: [1, 2], dropout: 0.2}
  decoder: {layers: 6, kernel: 3, dilations: [1, 2, 4]}
  predictor: {layers: 2, channels: 96, dropout: 0.2}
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
