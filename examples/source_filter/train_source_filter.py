"""Train the source-filter vocoder on the mels that an acoustic model predicts for a dump."""

import argparse
import logging

from tensorflow_tts import InputError
from tensorflow_tts.evaluation import evaluate
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="source-filter", help="a preset, YAML file or model")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--acoustic", help="its run; without one, the recordings' mels are used")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        if args.acoustic:
            extract("mels", args.acoustic, args.dump)
        changes = {"train.predicted_mels": bool(args.acoustic)}
        run = train(args.config, args.dump, args.run, steps=args.steps, overrides=changes)
        print(evaluate(run.path, corpus=args.dump, recognize=False).summary())
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
