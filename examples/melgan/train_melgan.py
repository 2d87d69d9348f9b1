"""Train MelGAN or MelGAN-STFT on a dump, then speak through it.

With --train-dir and --outdir, the flags are those of TensorFlowTTS 1.8 instead.
"""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.trainers import train

# The generator learns from a spectral loss alone at first, and keeps it beside the other two.
STFT = {
    "loss.stft": 1,
    "loss.adversarial": 4,
    "loss.feature_matching": 40,
    "train.discriminator_start": 100_000,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", help="a preset or a YAML file")
    parser.add_argument("--stft", action="store_true", help="train MelGAN-STFT, which wants a GPU")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--acoustic", help="the run of an acoustic model with the same features")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    preset, overrides = ("melgan", STFT) if args.stft else ("melgan-small", {})

    try:
        start = args.config or preset
        run = train(start, args.dump, args.run, steps=args.steps, overrides=overrides)
        print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")
        if args.acoustic:
            voice = Voice.load(args.acoustic, vocoder=run.path)
            voice.synthesize("A vocoder turns frames into sound.").save(run.path / "example.wav")
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    train_if_old_flags()
    main()
