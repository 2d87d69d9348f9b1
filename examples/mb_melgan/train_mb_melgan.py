"""Train Multi-band MelGAN, then export it to TFLite.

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


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)

    run = train(args.config, args.dump, args.run, steps=args.steps)
    print(f"Compare real.wav with generated.wav in {run.path / 'samples'}.")

    if args.acoustic:
        voice = Voice.load(args.acoustic, vocoder=run.path)
        voice.synthesize(args.text).save(run.path / "example.wav")

    # The export includes the PQMF filter bank that joins the sub-bands, so it outputs a waveform.
    if args.export:
        for model in export(run.path, args.export).models:
            print(f"{model.path}: {model.size / 1e6:.1f} MB, {model.speed:.0f} times real time")


if __name__ == "__main__":
    train_if_old_flags()
    parser = training_parser(__doc__, preset="mb-melgan-small")
    parser.add_argument("--acoustic", help="an acoustic model to speak through the vocoder")
    run_script(main, parser)
