# The bundled voice's vocoder. It learns on a CPU in minutes, and needs an acoustic model's pitch.
architecture: source-filter
model: {network: {inner_channels: 384}, filter_span: 4, mixed_phase: true, creak: true}
data:
  segment_frames: 32
# The envelope loss takes the place of a short STFT, which rewards noise over pulses.
stft_resolutions: [[1024, 256, 1024]]
# The shortest window shows the discriminator the shape of single pitch periods.
discriminator:
  resolutions: [[1024, 256, 1024], [512, 128, 384], [128, 32, 96]]
train:
  steps: 20000
  batch_size: 16
  optimizer:
    name: muon
    learning_rate: 2.0e-3
    weight_decay: 0.05
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  discriminator_start: 1000
  discriminator_optimizer:
    learning_rate: 1.0e-3
    beta_1: 0.8
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  mask_missing_band: true
  save_discriminator: true
  validate_every: 500
  checkpoint_every: 250
loss: {stft: 1, mel: 1, envelope: 3, adversarial: 1, feature_matching: 1}
