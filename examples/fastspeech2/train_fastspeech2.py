"""Train FastSpeech 2, then speak one sentence at several speeds and pitches.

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

DELIVERIES = {
    "plain": {"speed": 1.0, "pitch": 0},
    "quick-high": {"speed": 1.3, "pitch": 3},
    "slow-low": {"speed": 0.8, "pitch": -3},
}


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)

    run = train(args.config, args.dump, args.run, steps=args.steps)

    # Speed is a factor, and pitch is a shift in semitones. Both are inputs of the exported model.
    voice = Voice.load(run.path)
    for name, controls in DELIVERIES.items():
        path = run.path / f"example-{name}.wav"
        voice.synthesize(args.text, **controls).save(path)
        print(path)

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    train_if_old_flags()
    run_script(main, training_parser(__doc__, preset="fastspeech2-small"))
