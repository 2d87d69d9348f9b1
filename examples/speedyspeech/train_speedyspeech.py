"""Train SpeedySpeech on a dump, with its own durations or with those of a teacher."""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="speedyspeech-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--teacher", help="a model whose durations to learn, as in the paper")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        if args.teacher:
            extract("durations", args.teacher, args.dump)
        run = train(args.config, args.dump, args.run, steps=args.steps)
        speech = Voice.load(run.path).synthesize("Each word has a time of its own.")
        speech.save(run.path / "example.wav")
        for word in speech.words:
            print(f"{word.start:5.2f} {word.end:5.2f} {word.text}")
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
