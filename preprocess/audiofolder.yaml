# A Hugging Face audio folder. Add --language unless it is English.
corpus:
  layout: audiofolder
