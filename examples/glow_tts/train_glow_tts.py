"""Train Glow-TTS, then speak one sentence at several sampling temperatures."""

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

    # The model speaks these sentences at each validation, so you can hear it improve.
    overrides = {"train.sentences": [args.text]}
    run = train(args.config, args.dump, args.run, steps=args.steps, overrides=overrides)

    # The temperature scales the noise that the flow turns into a mel spectrogram. Higher values
    # give livelier but less clear speech.
    voice = Voice.load(run.path)
    for temperature in (0.0, 0.33, 0.67):
        path = run.path / f"example-{temperature}.wav"
        voice.synthesize(args.text, controls={"temperature": temperature}).save(path)
        print(path)

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    run_script(main, training_parser(__doc__, preset="glow-tts-small"))
