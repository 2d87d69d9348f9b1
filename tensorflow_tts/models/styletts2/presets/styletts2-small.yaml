# A narrow StyleTTS 2 that learns on a CPU. The source-filter network takes the place of the
# inverse-STFT generator, because it starts from the mel's envelope and so learns in minutes.
architecture: styletts2
model:
  channels: 96
  style_channels: 16
  text_layers: 2
  predictor_layers: 1
  dropout: 0.1
  albert: {embedding_channels: 64, channels: 96, inner_channels: 192, heads: 2, passes: 2}
  decoder: {channels: 128, blocks: 4, text_channels: 30, output_channels: 64}
  generator: null
  source_filter:
    network: {layers: 2, channels: 128, inner_channels: 256}
    points: 64
    filter_span: 4
  style_encoder: {channels: 48, layers: 3}
  style_rate: 3
train:
  steps: 12000
  batch_size: 12
  batch_frames: 2000
  optimizer:
    name: muon
    learning_rate: 3.0e-3
    weight_decay: 0.02
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  discriminator_start: 3000
  discriminator_warmup: 100
  discriminator_optimizer:
    learning_rate: 1.0e-3
    beta_1: 0.8
    schedule: {kind: cosine, warmup_steps: 50, hold: 0.5}
  validate_every: 500
  checkpoint_every: 250
loss: {decoder_mel: 45, mel: 10, adversarial: 5, feature_matching: 5}
