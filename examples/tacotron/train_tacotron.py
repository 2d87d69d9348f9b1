"""Train the first Tacotron on a dump, then say one sentence without a vocoder."""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.trainers import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="tacotron-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--text", default="This model needs no vocoder.")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        # With no vocoder, Griffin-Lim works from the model's linear spectrogram.
        Voice.load(run.path).synthesize(args.text).save(run.path / "example.wav")
        print(f"Listen to example.wav, and look at samples/alignment.png, in {run.path}.")
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
