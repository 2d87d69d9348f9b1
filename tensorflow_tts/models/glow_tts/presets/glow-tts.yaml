# Glow-TTS at its published size. It needs a GPU and a day or more.
architecture: glow-tts
train:
  steps: 240000
  batch_size: 32
  optimizer:
    learning_rate: 1.0e-3
    clip_norm: 5.0
    schedule: {kind: cosine, warmup_steps: 4000, floor: 0.05}
