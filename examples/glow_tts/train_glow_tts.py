"""Train Glow-TTS on a dump, then say one sentence at several temperatures."""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.trainers import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="glow-tts-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--text", default="Warmer speech is freer, and less clear.")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        voice = Voice.load(run.path)
        for temperature in (0.0, 0.33, 0.67):
            path = run.path / f"example-{temperature}.wav"
            voice.synthesize(args.text, controls={"temperature": temperature}).save(path)
            print(path)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
