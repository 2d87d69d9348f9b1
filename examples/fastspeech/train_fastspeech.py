"""Train FastSpeech on a dump, then print when each word of a sentence is said.

With --train-dir and --outdir, the flags are those of TensorFlowTTS 1.8 instead.
"""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.trainers import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="fastspeech-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--text", default="FastSpeech decides how long each sound lasts.")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        speech = Voice.load(run.path).synthesize(args.text)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")
    speech.save(run.path / "example.wav")
    for word in speech.words:
        print(f"{word.start:6.2f} {word.end:6.2f}  {word.text}")


if __name__ == "__main__":
    train_if_old_flags()
    main()
