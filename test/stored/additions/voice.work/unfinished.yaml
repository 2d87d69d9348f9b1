kind: voice job
format: 2
record:
  base: scratch
  pretrained: false
  recordings:
    default: [2906797029, 4118710518]
voice_crc32: 2326619807
earlier_runs:
  acoustic: 0
  end_to_end: 0
  vocoder: 0
