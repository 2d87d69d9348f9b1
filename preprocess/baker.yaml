# Baker (BZNSYP, CSMSC): one Mandarin speaker. Needs the `espeak` extra.
corpus:
  layout: baker
text:
  language: cmn
features:
  sample_rate: 24000
  fft_size: 2048
  hop: 300
  window: 1200
  fmax: 12000
