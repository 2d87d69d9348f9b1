preset: source-filter
model: {network: {inner_channels: 384}, filter_span: 4, mixed_phase: true, creak: true}
# The envelope loss takes the place of a short STFT, which rewards noise over pulses.
stft_resolutions: [[1024, 256, 1024]]
loss: {envelope: 3}
# The shortest window shows the discriminator the shape of single pitch periods.
discriminator:
  resolutions: [[1024, 256, 1024], [512, 128, 384], [128, 32, 96]]
train:
  steps: 40000
  optimizer: {name: muon, learning_rate: 2.0e-3, beta_1: 0.9, weight_decay: 0.05}
  mask_missing_band: true
  save_discriminator: true
  validate_every: 2000
  checkpoint_every: 1000
