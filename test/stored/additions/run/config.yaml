kind: run
format: 1
architecture: vits
model:
  encoder:
    block: relative
    layers: 1
    channels: 4
    inner_channels: 4
    kernel: 3
    heads: 2
    head_channels: 2
    window: 4
    dilations: [1]
    activation: relu
    dropout: 0.1
    attention_dropout: 0.1
    norm_epsilon: 1.0e-05
  durations:
    splines: 1
    layers: 1
    channels: 4
    kernel: 3
    dropout: 0.5
  flow:
    layers: 1
    channels: 4
    kernel: 3
    blocks: 1
  decoder:
    channels: 4
    kernel: 7
    scales: [8, 8]
    activation: leaky_relu
    slope: 0.1
    padding: zeros
    bias: true
    weight_norm: false
    bounded: true
    upsample_kernels: null
    block_type: 2
    block_kernels: [3]
    block_dilations:
    - [1]
    last_slope: 0.01
    block_padding: zeros
    block_weight_norm: false
  posterior:
    layers: 1
    channels: 2
    kernel: 5
  latent_channels: 4
  speaker_channels: 6
  noise: 0.667
  duration_noise: 0.8
  length_scale: 1.0
data:
  batching: buckets
  min_seconds: null
  max_seconds: null
  max_tokens: null
  segment_frames: 8
train:
  steps: 60
  batch_size: 4
  batch_frames: null
  accumulate: 1
  optimizer:
    name: muon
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
  patience: null
  save_discriminator: true
  histograms: false
  sentences: []
  discriminator_start: 0
  discriminator_warmup: 0
  discriminator_optimizer:
    name: adamw
    learning_rate: 0.001
    beta_1: 0.9
    beta_2: 0.98
    epsilon: 1.0e-07
    weight_decay: 0.0
    clip_norm: 1.0
    schedule:
      kind: constant
      warmup_steps: 0
      boundaries: []
      factor: 0.5
      hold: 0.0
      floor: 0.02
  mask_missing_band: false
  posterior_steps: 0
loss:
  mel: 45.0
  adversarial: 6.0
  feature_matching: 72.0
  discriminator: 1.0
  kl: 1.0
  duration: 1.0
discriminator:
  multi_period:
    periods: [3]
    channels: [2]
    strides: [3]
    kernel: 5
    slope: 0.1
    weight_norm: true
  multi_scale: null
  spectral: null
origin:
  preset: null
  start:
    architecture: vits
    model:
      encoder:
        layers: 1
        channels: 4
        inner_channels: 4
        heads: 2
        head_channels: 2
      durations:
        splines: 1
        layers: 1
        channels: 4
      flow:
        blocks: 1
        layers: 1
        channels: 4
        kernel: 3
      posterior:
        layers: 1
        channels: 2
      decoder:
        channels: 4
        scales: [8, 8]
        block_type: 2
        block_kernels: [3]
        block_dilations:
        - [1]
      latent_channels: 4
      speaker_channels: 6
    train:
      steps: 60
      batch_size: 4
      log_every: 1
      optimizer:
        learning_rate: 0.005
        schedule:
          kind: cosine
        name: muon
      discriminator_start: 0
      keep_checkpoints: 1
      save_discriminator: true
    discriminator:
      multi_period:
        periods: [3]
        channels: [2]
        strides: [3]
      spectral: null
    data:
      segment_frames: 8
  overrides: {}
  clips: 2
  checksum: 3964915289
  spec:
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
    statistics:
      mel_mean: [-6.47291374206543, -6.57137393951416, -6.692399501800537, -6.679514408111572, -6.807362079620361, -7.02911901473999, -7.201974391937256, -7.422093391418457, -7.619760990142822, -7.7393317222595215, -7.803859233856201, -7.776330471038818, -7.649142742156982, -7.663402080535889, -7.876313209533691, -7.99215030670166, -8.144569396972656, -8.465872764587402, -9.6087007522583, -10.45728874206543]
      mel_std: [4.072192192077637, 4.013607978820801, 3.9399349689483643, 3.952749013900757, 3.84804368019104, 3.677140712738037, 3.5600619316101074, 3.4071388244628906, 3.256992816925049, 3.17132830619812, 3.1239829063415527, 3.141244649887085, 3.241934061050415, 3.239863634109497, 3.086792230606079, 3.054565191268921, 2.902658462524414, 2.6099021434783936, 1.7708511352539062, 0.9237440228462219]
      f0_mean: 144.43511962890625
      f0_std: 6.2624640464782715
      energy_mean: 4.36012077331543
      energy_std: 4.034085273742676
    keeps_speaker_table: false
  length_open: false
  tuned: false
  has_durations: false
