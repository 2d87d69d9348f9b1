# Thorsten: one German speaker at 22,050 Hz. Needs the `espeak` extra;
# without it, add `--set text.frontend=characters`.
corpus:
  layout: thorsten
text:
  language: de
