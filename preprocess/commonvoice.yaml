# Common Voice: MP3 files from many speakers. Add the language's code, such as `--language fr`.
corpus:
  layout: commonvoice
trim:
  # Home recordings have noise that the default would take for speech.
  threshold_db: 25
  margin_seconds: 0.12
