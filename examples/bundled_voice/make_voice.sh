#!/usr/bin/env bash
# Trains the bundled voice. Every stage resumes, so the script can be stopped and run again.
# Usage: make_voice.sh TRANSCRIPTS HOMOGRAPHS KOKORO_VOICES RECORDINGS [WORK]
set -euo pipefail
transcripts=${1:?Give the LJ Speech transcripts, as id|text rows.}
homographs=${2:?Give the sentences of Wikipedia Homograph Data, as one table.}
voices=${3:?Give the folder of the NAME.bin files of Kokoro.}
recordings=${4:?Give a folder of FLAC recordings of many people.}
work=${5:-work/bundled}
here=$(dirname "$0")

# Runs a stage that cannot resume by itself, unless it has already finished.
once() {
    local done=$work/$1.done
    shift
    [ -e "$done" ] || { "$@" && touch "$done"; }
}

mkdir -p "$work"
once corpus python "$here/make_corpus.py" "$transcripts" "$homographs" "$voices" "$work/corpus"
once people python "$here/real_speakers.py" "$recordings" "$work/people"
once dump tensorflow-tts preprocess "$work"/corpus/* "$work/dump" --set valid_fraction=0.015
once mixed-dump tensorflow-tts preprocess "$work"/corpus/* "$work/people" "$work/mixed-dump"

tensorflow-tts train "$here/acoustic.yaml" "$work/dump" "$work/acoustic"
tensorflow-tts train "$here/vocoder.yaml" "$work/mixed-dump" "$work/vocoder"

python "$here/bundle.py" "$work/acoustic/model" "$work/vocoder/model"
