# FastSpeech 2 at its published size. It wants a GPU.
preset: fastspeech
architecture: fastspeech2
model:
  encoder: {dropout: 0.2}
  decoder: {dropout: 0.2}
  predictor: {order: relu-norm, dropout: 0.5}
