"""Train Parallel WaveGAN, then speak one sentence with two random seeds.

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

    # The generator turns noise into speech, so each seed gives a slightly different waveform.
    if args.acoustic:
        voice = Voice.load(args.acoustic, vocoder=run.path)
        for seed in range(2):
            path = run.path / f"example-{seed}.wav"
            voice.synthesize(args.text, seed=seed).save(path)
            print(path)

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    train_if_old_flags()
    parser = training_parser(__doc__, preset="parallel-wavegan-small")
    parser.add_argument("--acoustic", help="an acoustic model to speak through the vocoder")
    run_script(main, parser)
