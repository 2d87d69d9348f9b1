"""Train FastSpeech, then print when each word of a sentence is spoken.

With --train-dir and --outdir, it takes the flags of TensorFlowTTS 1.8 instead.
"""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.export import export
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)

    # The model speaks these sentences at each validation, so you can hear it improve.
    overrides = {"train.sentences": [args.text]}
    run = train(args.config, args.dump, args.run, steps=args.steps, overrides=overrides)

    # FastSpeech predicts a duration for each phoneme, and the word timings are their sums.
    speech = Voice.load(run.path).synthesize(args.text)
    speech.save(run.path / "example.wav")
    for word in speech.words:
        print(f"{word.start:6.2f} {word.end:6.2f}  {word.text}")

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    train_if_old_flags()
    run_script(main, training_parser(__doc__, preset="fastspeech-small"))
