# The bundled voice's vocoder. It learns on a CPU in minutes, and needs an acoustic model's pitch.
architecture: source-filter
data:
  segment_frames: 32
stft_resolutions: [[1024, 256, 1024], [256, 64, 256]]
train:
  steps: 20000
  batch_size: 16
  optimizer:
    learning_rate: 1.0e-3
    beta_1: 0.8
    weight_decay: 0.01
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  discriminator_start: 1000
  discriminator_optimizer:
    learning_rate: 1.0e-3
    beta_1: 0.8
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  validate_every: 500
  checkpoint_every: 250
loss: {stft: 1, mel: 1, adversarial: 1, feature_matching: 1}
