# FastSpeech 2 with convolution blocks and a pitch contour. It learns on a CPU in minutes.
preset: fastspeech-small
architecture: fastspeech2
model:
  pitch_level: frame
