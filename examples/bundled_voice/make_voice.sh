#!/usr/bin/env bash
# Trains the bundled voice. Every stage resumes, so the script can be stopped and run again.
# Usage: make_voice.sh TRANSCRIPTS PIPER_PYTHON [WORK]
set -euo pipefail
transcripts=${1:?Give the LJSpeech transcripts, as id|text rows.}
piper=${2:?Give the python of an environment that has piper-tts.}
work=${3:-work/bundled}
here=$(dirname "$0")

speak() { "$piper" "$here/make_corpus.py" "$transcripts" "$@" --short; }

# Piper's usual speech varies as a person's does, which the vocoder and later tuning both need.
speak "$work/female" --voice us-female --minutes 150
speak "$work/male" --voice us-male --minutes 70
tensorflow-tts preprocess "$work/female" "$work/male" "$work/dump" --set valid_fraction=0.02
tensorflow-tts train "$here/acoustic.yaml" "$work/dump" "$work/acoustic"
tensorflow-tts train source-filter "$work/dump" "$work/vocoder-real" --steps 3000 \
    --set loss.adversarial=0.5
tensorflow-tts extract mels "$work/acoustic" "$work/dump"
tensorflow-tts train "$work/vocoder-real" "$work/dump" "$work/vocoder" \
    --set train.predicted_mels=true --set train.steps=6000 \
    --set train.optimizer.learning_rate=7e-4 --set loss.adversarial=1

# An acoustic model blurs whatever it cannot predict, so steady speech makes it clearer.
steady=$work/steady
speak "$steady/female" --voice us-female --minutes 400 --steady
speak "$steady/male" --voice us-male --minutes 110 --steady
tensorflow-tts preprocess "$steady/female" "$steady/male" "$steady/dump"
tensorflow-tts train "$work/acoustic" "$steady/dump" "$steady/acoustic" \
    --set train.steps=22000 --set train.validate_every=2000 \
    --set train.optimizer.learning_rate=1.5e-3 --set train.optimizer.weight_decay=0.02
tensorflow-tts preprocess "$steady/female" "$steady/male" "$steady/part" --limit 1000
tensorflow-tts extract mels "$steady/acoustic" "$steady/part"
tensorflow-tts train "$work/vocoder" "$steady/part" "$steady/vocoder" \
    --set train.predicted_mels=true --set train.steps=2000 --set train.optimizer.learning_rate=4e-4

python "$here/bundle.py" "$steady/acoustic/model" "$steady/vocoder/model"
