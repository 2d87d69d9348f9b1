# JSUT: one Japanese speaker at 48 kHz. Each kana and kanji is a token, so a voice cannot say a
# kanji that the corpus lacks. Transcripts rewritten in kana generalise better.
corpus:
  layout: jsut
text:
  frontend: characters
  language: ja
features:
  sample_rate: 24000
  fft_size: 2048
  hop: 300
  window: 1200
  fmax: 12000
