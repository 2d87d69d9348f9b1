# As large as the 25 MB of the voice folder allow.
preset: fastspeech2-small
model:
  decoder: {layers: 5}
  predictor: {channels: 80}
train:
  steps: 12300
  batch_size: 24
  validate_every: 1000
