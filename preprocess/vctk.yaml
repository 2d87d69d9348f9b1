# VCTK: many English speakers at 48 kHz, resampled to the default features.
corpus:
  layout: vctk
text:
  language: en
trim:
  # Tighter than the default, to cut breaths and room noise around the sentence.
  threshold_db: 30
