kind: run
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
data: {batching: buckets, min_seconds: null, max_seconds: null, max_tokens: null,
  segment_frames: 32}
train:
  steps: 60
  batch_size: 4
  batch_frames: null
  accumulate: 1
  optimizer:
    name: adamw
    learning_rate: 0.005
    beta_1: 0.9
    beta_2: 0.98
    epsilon: 1.0e-07
    weight_decay: 0.0
    clip_norm: 1.0
    schedule:
      kind: cosine
      warmup_steps: 0
      boundaries: []
      factor: 0.5
      hold: 0.0
      floor: 0.02
  precision: float32
  xla: false
  freeze: []
  seed: 0
  retries: 3
  log_every: 1
  validate_every: 1000
  checkpoint_every: 1000
  keep_checkpoints: 1
  histograms: false
  sentences: []
loss: {mel: 1.0, coarse_mel: 1.0, duration: 1.0, alignment: 1.0, pitch: 0.1, voicing: 0.1,
  energy: 0.1}
origin:
  preset: null
  start:
    architecture: fastspeech2
    model:
      encoder: {layers: 1, channels: 16, inner_channels: 24, heads: 2, head_channels: 8,
        block: convolution}
      decoder: {layers: 1, channels: 16, inner_channels: 24, heads: 2, head_channels: 8,
        block: convolution}
      predictor: {layers: 1, channels: 8}
      postnet: {layers: 0, channels: 8}
      aligner: {channels: 8, cepstra: 8}
      pitch_level: frame
    train:
      steps: 60
      batch_size: 4
      log_every: 1
      optimizer:
        learning_rate: 0.005
        schedule: {kind: cosine}
      keep_checkpoints: 1
  overrides: {}
  clips: 3
  checksum: 3005953007
  spec:
    features: {sample_rate: 8000, fft_size: 256, hop: 64, window: 256, bands: 20,
      fmin: 0.0, fmax: 4000.0, padding: same, log_base: e, floor: 1.0e-05}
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
  length_open: false
  tuned: false
  has_durations: false
