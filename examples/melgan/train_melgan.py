"""Train MelGAN or MelGAN-STFT, then speak through it.

With --train-dir and --outdir, it takes the flags of TensorFlowTTS 1.8 instead.
"""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.export import export
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser

# MelGAN-STFT adds a multi-resolution STFT loss, and trains on that alone for 100,000 steps.
STFT = {
    "loss.stft": 1,
    "loss.adversarial": 4,
    "loss.feature_matching": 40,
    "train.discriminator_start": 100_000,
}


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)

    preset, overrides = ("melgan", STFT) if args.stft else ("melgan-small", {})
    run = train(args.config or preset, args.dump, args.run, steps=args.steps, overrides=overrides)
    print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")

    if args.acoustic:
        voice = Voice.load(args.acoustic, vocoder=run.path)
        voice.synthesize(args.text).save(run.path / "example.wav")

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    train_if_old_flags()
    parser = training_parser(__doc__, preset=None)
    parser.add_argument("--acoustic", help="an acoustic model to speak through the vocoder")
    parser.add_argument("--stft", action="store_true", help="train MelGAN-STFT, which needs a GPU")
    run_script(main, parser)
