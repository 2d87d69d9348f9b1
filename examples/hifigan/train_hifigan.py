"""Train HiFi-GAN on a dump, then tune it on an acoustic model's mels and speak through it.

With --train-dir and --outdir, the flags are those of TensorFlowTTS 1.8 instead.
"""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="hifigan-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step for each run to reach")
    parser.add_argument("--acoustic", help="the run of an acoustic model with the same features")
    parser.add_argument("--tune", metavar="RUN", help="a second run, on the acoustic model's mels")
    args = parser.parse_args()
    if args.tune and not args.acoustic:
        parser.error("--tune needs --acoustic, the model whose mels it learns from")
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        if args.tune:
            extract("mels", args.acoustic, args.dump)
            overrides = {"train.predicted_mels": True}
            run = train(run.path, args.dump, args.tune, steps=args.steps, overrides=overrides)
        print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")
        if args.acoustic:
            voice = Voice.load(args.acoustic, vocoder=run.path)
            voice.synthesize("A vocoder turns frames into sound.").save(run.path / "example.wav")
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    train_if_old_flags()
    main()
