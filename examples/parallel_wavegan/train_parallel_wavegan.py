"""Train Parallel WaveGAN on a dump, then speak through it if an acoustic model is given."""

import argparse
import logging
import sys

from tensorflow_tts import InputError, Voice
from tensorflow_tts.legacy.scripts import OLD_FLAGS, has_old_flags, train_main
from tensorflow_tts.trainers import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=OLD_FLAGS)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument(
        "--config", default="parallel-wavegan-small", help="a preset or a YAML file"
    )
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--acoustic", help="the run of an acoustic model with the same features")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")
        if args.acoustic:
            voice = Voice.load(args.acoustic, vocoder=run.path)
            voice.synthesize("A vocoder turns frames into sound.").save(run.path / "example.wav")
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    if has_old_flags():
        sys.exit(train_main())
    main()
