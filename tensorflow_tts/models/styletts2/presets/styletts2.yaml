# StyleTTS 2 at its published size, without style diffusion. It wants a GPU.
architecture: styletts2
model:
  style_rate: 10
data:
  # The generator's norms span a whole sentence in synthesis, so its segments must be long.
  segment_frames: 192
discriminator:
  multi_period: {}
  spectral: {}
train:
  steps: 600000
  batch_size: 16
  optimizer:
    learning_rate: 1.0e-4
    beta_1: 0.8
    beta_2: 0.99
    weight_decay: 1.0e-4
    clip_norm: null
    schedule: {kind: cosine, warmup_steps: 1000, hold: 0.5}
  discriminator_start: 20000
  discriminator_optimizer:
    learning_rate: 1.0e-4
    beta_1: 0.8
    beta_2: 0.99
    clip_norm: null
    schedule: {kind: cosine, hold: 0.5}
  validate_every: 2000
  checkpoint_every: 2000
