"""Train SpeedySpeech, with durations from its own aligner or from a teacher model."""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)
    # When the dump holds durations, training uses them in place of the built-in aligner.
    if args.teacher:
        extract("durations", args.teacher, args.dump)

    run = train(args.config, args.dump, args.run, steps=args.steps)

    speech = Voice.load(run.path).synthesize(args.text)
    speech.save(run.path / "example.wav")
    for word in speech.words:
        print(f"{word.start:6.2f} {word.end:6.2f}  {word.text}")

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    parser = training_parser(__doc__, preset="speedyspeech-small")
    parser.add_argument("--teacher", help="a model whose durations to learn, as in the paper")
    run_script(main, parser)
