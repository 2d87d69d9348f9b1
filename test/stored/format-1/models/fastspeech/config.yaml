kind: model
format: 1
architecture: fastspeech
model:
  encoder:
    block: attention
    layers: 1
    channels: 16
    inner_channels: 24
    kernel: 3
    heads: 2
    head_channels: 8
    window: 4
    dilations: [1]
    activation: mish
    dropout: 0.1
    attention_dropout: 0.1
    norm_epsilon: 1.0e-05
  decoder:
    block: attention
    layers: 1
    channels: 16
    inner_channels: 24
    kernel: 3
    heads: 2
    head_channels: 8
    window: 4
    dilations: [1]
    activation: mish
    dropout: 0.1
    attention_dropout: 0.1
    norm_epsilon: 1.0e-05
  predictor: {layers: 1, channels: 8, kernel: 3, dropout: 0.1, order: relu-norm, norm_epsilon: 1.0e-05}
  postnet: {layers: 2, channels: 8, kernel: 5, dropout: 0.1}
  aligner: {channels: 8, cepstra: 8}
  min_duration: 1
features: {sample_rate: 8000, fft_size: 256, hop: 64, window: 256, bands: 20, fmin: 0.0,
  fmax: 4000.0, padding: same, log_base: e, floor: 1.0e-05}
statistics:
  mel_mean: [-4.0, -4.157894736842105, -4.315789473684211, -4.473684210526316, -4.631578947368421,
    -4.7894736842105265, -4.947368421052632, -5.105263157894736, -5.2631578947368425,
    -5.421052631578947, -5.578947368421053, -5.7368421052631575, -5.894736842105263,
    -6.052631578947368, -6.2105263157894735, -6.368421052631579, -6.526315789473684,
    -6.684210526315789, -6.842105263157895, -7.0]
  mel_std: [1.5, 1.4736842105263157, 1.4473684210526316, 1.4210526315789473, 1.3947368421052633,
    1.368421052631579, 1.3421052631578947, 1.3157894736842106, 1.2894736842105263,
    1.263157894736842, 1.236842105263158, 1.2105263157894737, 1.1842105263157894,
    1.1578947368421053, 1.131578947368421, 1.1052631578947367, 1.0789473684210527,
    1.0526315789473686, 1.0263157894736843, 1.0]
  f0_mean: 180.0
  f0_std: 40.0
  energy_mean: 20.0
  energy_std: 10.0
text:
  frontend: english
  language: en
  lexicon: {}
symbols: [<pad>, <start>, <end>, <space>, ',', ., '!', '?', AA0, AA1, AA2, AE0, AE1,
  AE2, AH0, AH1, AH2, AO0, AO1, AO2, AW0, AW1, AW2, AY0, AY1, AY2, B, CH, D, DH, EH0,
  EH1, EH2, ER0, ER1, ER2, EY0, EY1, EY2, F, G, HH, IH0, IH1, IH2, IY0, IY1, IY2,
  JH, K, L, M, N, NG, OW0, OW1, OW2, OY0, OY1, OY2, P, R, S, SH, T, TH, UH0, UH1,
  UH2, UW0, UW1, UW2, V, W, Y, Z, ZH]
speakers: [ann, bob]
speaker_embeddings: {}
