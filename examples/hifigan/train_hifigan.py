"""Train HiFi-GAN, fine-tune it on an acoustic model's output, and speak through it.

With --train-dir and --outdir, it takes the flags of TensorFlowTTS 1.8 instead.
"""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import InputError, Voice
from tensorflow_tts.export import export
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser


def main(args: argparse.Namespace) -> None:
    if args.tune and not args.acoustic:
        raise InputError("--tune needs --acoustic, the model whose mels it learns from.")
    if args.corpus:
        preprocess(args.corpus, args.dump)

    run = train(args.config, args.dump, args.run, steps=args.steps)
    if args.tune:
        # Predicted mel spectrograms are smoother than real ones. A second run, which starts from
        # the first, teaches the vocoder to make up for that.
        extract("mels", args.acoustic, args.dump)
        overrides = {"train.predicted_mels": True}
        run = train(run.path, args.dump, args.tune, steps=args.steps, overrides=overrides)
    print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")

    if args.acoustic:
        voice = Voice.load(args.acoustic, vocoder=run.path)
        voice.synthesize(args.text).save(run.path / "example.wav")

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    train_if_old_flags()
    parser = training_parser(__doc__, preset="hifigan-small")
    parser.add_argument("--acoustic", help="an acoustic model to speak through the vocoder")
    parser.add_argument("--tune", metavar="RUN", help="a second run, on the acoustic model's mels")
    run_script(main, parser)
