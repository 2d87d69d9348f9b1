#!/usr/bin/env bash
# Trains the bundled voice. Every stage resumes, so the script can be stopped and run again.
# Usage: make_voice.sh TRANSCRIPTS PIPER_PYTHON [WORK]
set -euo pipefail
transcripts=${1:?Give the LJSpeech transcripts, as id|text rows.}
piper=${2:?Give the python of an environment that has piper-tts.}
work=${3:-work/bundled}
here=$(dirname "$0")

"$piper" "$here/make_corpus.py" "$transcripts" "$work/female" --voice us-female --minutes 150 --short
"$piper" "$here/make_corpus.py" "$transcripts" "$work/male" --voice us-male --minutes 70 --short
tensorflow-tts preprocess "$work/female" "$work/male" "$work/dump" --set valid_fraction=0.02

tensorflow-tts train "$here/acoustic.yaml" "$work/dump" "$work/acoustic"
tensorflow-tts train source-filter "$work/dump" "$work/vocoder-real" --steps 3000 \
    --set loss.adversarial=0.5
tensorflow-tts extract mels "$work/acoustic" "$work/dump"
tensorflow-tts train "$work/vocoder-real" "$work/dump" "$work/vocoder" \
    --set train.predicted_mels=true --set train.steps=6000 \
    --set train.optimizer.learning_rate=7e-4 --set loss.adversarial=1

python "$here/bundle.py" "$work/acoustic/model" "$work/vocoder/model"
