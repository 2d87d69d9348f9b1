# KSS: one Korean speaker at 44.1 kHz, resampled to the default features. The tokens are jamo.
corpus:
  layout: kss
text:
  frontend: characters
  language: ko
trim:
  threshold_db: 30
