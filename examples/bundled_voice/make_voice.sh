#!/usr/bin/env bash
# Trains the bundled voice. Every stage resumes, so the script can be stopped and run again.
# Usage: [WORK=FOLDER] make_voice.sh TRANSCRIPTS HOMOGRAPHS KOKORO RECORDINGS...
set -euo pipefail
transcripts=${1:?Give the LJ Speech transcripts, as id|text rows.}
homographs=${2:?Give the sentences of Wikipedia Homograph Data, as one table.}
kokoro=${3:?Give the TFLite export of Kokoro.}
: "${4:?Give one or more folders of recordings of real people.}"
recordings=("${@:4}")
work=${WORK:-work/bundled}
here=$(dirname "$0")

# Runs a stage, unless it has already finished.
once() {
    local done=$work/$1.done
    shift
    [ -e "$done" ] || { "$@" && touch "$done"; }
}

mkdir -p "$work"
once corpus python "$here/make_corpus.py" "$transcripts" "$homographs" "$kokoro" "$work/corpus"
once dump tensorflow-tts preprocess "$work"/corpus/* "$work/dump" --set valid_fraction=0.015
acoustic=(tensorflow-tts train fastspeech2-mobile "$work/dump" "$work/acoustic"
    --set train.steps=6500 --set train.discriminator_start=3000)
# The vocoder is tuned on this step's mels, so that a second core can take it on from here.
once draft "${acoustic[@]}" --steps 5000

once mixed python "$here/vocoder_corpus.py" "$work/corpus" "$work/mixed" "${recordings[@]}"
once mixed-dump tensorflow-tts preprocess "$work"/mixed/* "$work/mixed-dump" \
    --set valid_fraction=0.02
# This run stops before its learning rate begins to fall. The next one brings it down.
once vocoder tensorflow-tts train source-filter "$work/mixed-dump" "$work/vocoder" \
    --set train.steps=40000 --steps 9000
once mels python "$here/predict_mels.py" "$work/acoustic/model" "$work/mixed-dump"
once tuned tensorflow-tts train "$work/vocoder/model" "$work/mixed-dump" "$work/tuned" \
    --set train.predicted_mels=true --set train.steps=6000 \
    --set train.optimizer.learning_rate=0.0012

once acoustic "${acoustic[@]}"
python "$here/bundle.py" "$work/acoustic/model" "$work/tuned/model"

for speaker in female female-2 male male-2; do
    tensorflow-tts say --file "$here/sample.txt" --speaker "$speaker" \
        -o "$here/../../docs/samples/$speaker.mp3"
done
