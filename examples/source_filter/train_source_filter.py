"""Train the source-filter vocoder, and score it on the held-out recordings."""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.evaluation import evaluate
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)
    # Predicted mel spectrograms are smoother than real ones. A vocoder that trains on them learns
    # to make up for that.
    if args.acoustic:
        extract("mels", args.acoustic, args.dump)

    overrides = {"train.predicted_mels": bool(args.acoustic)}
    run = train(args.config, args.dump, args.run, steps=args.steps, overrides=overrides)

    # Given a vocoder alone, `evaluate` resynthesises the recordings and compares the result.
    print(evaluate(run.path, corpus=args.dump, recognize=False).summary())

    if args.acoustic:
        voice = Voice.load(args.acoustic, vocoder=run.path)
        voice.synthesize(args.text).save(run.path / "example.wav")

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    parser = training_parser(__doc__, preset="source-filter")
    parser.add_argument("--acoustic", help="an acoustic model whose mels to train on")
    run_script(main, parser)
