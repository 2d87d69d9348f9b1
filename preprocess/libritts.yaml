# LibriTTS and LibriTTS-R: many English speakers at 24 kHz.
corpus:
  layout: libritts
  # A few clips pass 30 seconds, and would set the memory that training needs.
  max_seconds: 20
text:
  language: en
features:
  sample_rate: 24000
  fft_size: 2048
  hop: 300
  window: 1200
  fmax: 12000
