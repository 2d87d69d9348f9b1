# LJSpeech: one English speaker at 22,050 Hz. Features, trimming and split are the defaults,
# written out so that this file can be copied as a start for your own.
corpus:
  layout: ljspeech
text:
  language: en
features:
  sample_rate: 22050
  fft_size: 1024
  hop: 256
  window: 1024
  bands: 80
  fmin: 0
  fmax: 8000
  padding: same
  log_base: e
  floor: 1.0e-5
trim:
  enabled: true
  threshold_db: 40
  margin_seconds: 0.08
valid_fraction: 0.05
