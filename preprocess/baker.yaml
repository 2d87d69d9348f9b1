# Baker (BZNSYP, CSMSC): one Mandarin speaker. The tokens are the corpus's own pinyin syllables,
# so the voice is given pinyin with tone digits. For a voice that reads Chinese characters,
# install the `espeak` extra and add `--set text.frontend=espeak`.
corpus:
  layout: baker
text:
  frontend: phonemes
  language: cmn
features:
  sample_rate: 24000
  fft_size: 2048
  hop: 300
  window: 1200
  fmax: 12000
