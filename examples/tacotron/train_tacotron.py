"""Train the original Tacotron, then speak one sentence without a vocoder."""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)

    run = train(args.config, args.dump, args.run, steps=args.steps)
    print(f"Attention should form a diagonal in {run.path / 'samples' / 'alignment.png'}.")

    # This model also predicts a linear spectrogram, which Griffin-Lim turns into audio.
    Voice.load(run.path).synthesize(args.text).save(run.path / "example.wav")

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    run_script(main, training_parser(__doc__, preset="tacotron-small"))
