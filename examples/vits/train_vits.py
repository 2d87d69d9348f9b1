"""Train VITS or fine-tune a Piper voice, then speak one sentence with more and less variation."""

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
        # A pretrained voice can learn only from its own features and its own phonemes.
        is_pretrained = args.config.startswith("piper:")
        preprocess(args.corpus, args.dump, like=args.config if is_pretrained else None)

    run = train(args.config, args.dump, args.run, steps=args.steps)

    # VITS makes audio itself, so it needs no vocoder. Two kinds of noise make each reading differ:
    # one varies the sound, and the other the rhythm.
    voice = Voice.load(run.path)
    for name, noise in (("steady", 0.2), ("lively", 0.8)):
        path = run.path / f"example-{name}.wav"
        voice.synthesize(args.text, controls={"noise": noise, "duration_noise": noise}).save(path)
        print(path)

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    run_script(main, training_parser(__doc__, preset="vits-small"))
