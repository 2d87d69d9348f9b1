"""Train Multi-band MelGAN on a dump, then export it to TFLite.

With --train-dir and --outdir, the flags are those of TensorFlowTTS 1.8 instead.
"""

import argparse
import logging

from tensorflow_tts import InputError
from tensorflow_tts.export import export
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.trainers import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="mb-melgan-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--export", metavar="FOLDER", help="where to write the TFLite file")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")
        if args.export:
            print(export(run.path, args.export, format="tflite").path)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    train_if_old_flags()
    main()
