kind: dump
format: 1
text:
  frontend: piper-text
  language: en
  lexicon: {}
  symbol_map:
    k: c
symbols:
- "<pad>"
- "<start>"
- "<end>"
- "<space>"
- ","
- "."
- "!"
- "?"
- a
- b
- c
speakers: [default]
speaker_embeddings: {}
features:
  sample_rate: 8000
  fft_size: 256
  hop: 64
  window: 256
  bands: 20
  fmin: 0.0
  fmax: 4000.0
  padding: same
  log_base: e
  floor: 1.0e-05
has_durations: false
has_predicted_mels: false
