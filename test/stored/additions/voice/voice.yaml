kind: voice
format: 2
base: scratch
pretrained: false
recordings:
  default: [2906797029, 4118710518]
