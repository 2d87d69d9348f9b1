kind: model
format: 1
architecture: fastspeech2
model:
  encoder:
    block: convolution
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
    block: convolution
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
  postnet: {layers: 0, channels: 8, kernel: 5, dropout: 0.1}
  aligner: {channels: 8, cepstra: 8}
  min_duration: 1
  pitch_level: frame
  variance_dropout: 0.0
features: {sample_rate: 8000, fft_size: 256, hop: 64, window: 256, bands: 20, fmin: 0.0,
  fmax: 4000.0, padding: same, log_base: e, floor: 1.0e-05}
statistics:
  mel_mean: [-4.436473369598389, -4.606656074523926, -4.813407897949219, -4.835659503936768,
    -4.870119094848633, -4.97856330871582, -5.101769924163818, -5.451056957244873,
    -5.744022846221924, -5.920170307159424, -6.024568557739258, -6.032901763916016,
    -5.977021217346191, -5.990859508514404, -6.0711541175842285, -6.195847034454346,
    -6.4782280921936035, -7.207005500793457, -8.195234298706055, -8.984981536865234]
  mel_std: [3.8788275718688965, 3.7877368927001953, 3.6926846504211426, 3.7070467472076416,
    3.6920974254608154, 3.6184728145599365, 3.5521206855773926, 3.3667988777160645,
    3.2027876377105713, 3.109945297241211, 3.0617895126342773, 3.072927713394165,
    3.1247265338897705, 3.115919589996338, 3.054394245147705, 2.9869167804718018,
    2.8539602756500244, 2.6166296005249023, 2.07539439201355, 1.448782205581665]
  f0_mean: 142.9483642578125
  f0_std: 10.499504089355469
  energy_mean: 12.938706398010254
  energy_std: 9.520813941955566
text:
  frontend: characters
  language: en
  lexicon: {}
symbols: [<pad>, <start>, <end>, <space>, ',', ., '!', '?', a, b, c, d]
speakers: [default]
speaker_embeddings: {}
