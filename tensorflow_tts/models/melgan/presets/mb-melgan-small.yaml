# A narrow Multi-band MelGAN with a light discriminator. It learns on a CPU in half an hour.
preset: melgan-small
architecture: mb-melgan
model:
  scales: [4, 4, 4]
  stacks: 3
subband_resolutions: [[128, 32, 128]]
loss:
  subband_stft: 0.5
