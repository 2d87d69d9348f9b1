kind: model
format: 1
architecture: styletts2
role: end_to_end
inputs: [ids, speaker, speed, pitch, blend]
outputs: [audio, durations]
model:
  channels: 4
  style_channels: 2
  text_layers: 1
  text_kernel: 5
  predictor_layers: 1
  max_duration: 12
  voicing: true
  dropout: 0.2
  albert:
    embedding_channels: 2
    channels: 4
    inner_channels: 4
    heads: 2
    passes: 1
    positions: 512
  decoder:
    channels: 4
    blocks: 2
    text_channels: 2
    output_channels: 4
  generator:
    scales: [4, 2]
    hop: 4
    kernels: [3]
    dilations: [2]
    source_kernels: [3, 3]
    harmonics: 9
  source_filter: null
  style_encoder: null
  aligner:
    channels: 2
    cepstra: 2
  style_lengths: 4
  style_rate: 1.0
  lead_frames: 0
text:
  frontend: kokoro
  language: en
  lexicon: {}
  symbol_map: {}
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
speakers: [ann, bob]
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
statistics:
  mel_mean: [-4.0, -4.157894736842105, -4.315789473684211, -4.473684210526316, -4.631578947368421, -4.7894736842105265, -4.947368421052632, -5.105263157894736, -5.2631578947368425, -5.421052631578947, -5.578947368421053, -5.7368421052631575, -5.894736842105263, -6.052631578947368, -6.2105263157894735, -6.368421052631579, -6.526315789473684, -6.684210526315789, -6.842105263157895, -7.0]
  mel_std: [1.5, 1.4736842105263157, 1.4473684210526316, 1.4210526315789473, 1.3947368421052633, 1.368421052631579, 1.3421052631578947, 1.3157894736842106, 1.2894736842105263, 1.263157894736842, 1.236842105263158, 1.2105263157894737, 1.1842105263157894, 1.1578947368421053, 1.131578947368421, 1.1052631578947367, 1.0789473684210527, 1.0526315789473686, 1.0263157894736843, 1.0]
  f0_mean: 180.0
  f0_std: 40.0
  energy_mean: 20.0
  energy_std: 10.0
keeps_speaker_table: false
