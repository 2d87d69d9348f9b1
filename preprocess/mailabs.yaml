# M-AILABS: audiobooks at 16 kHz, a folder for each speaker. For a locale other than English,
# add its code, such as `--language de`.
corpus:
  layout: mailabs
features:
  sample_rate: 16000
  hop: 200
  window: 800
