# Piper style: `name|text` or `name|speaker|text` rows. Add --language unless it is English.
corpus:
  layout: piper
