"""Train FastSpeech 2 on a dump, then say one sentence at several speeds and pitches.

With --train-dir and --outdir, the flags are those of TensorFlowTTS 1.8 instead.
"""

import argparse
import logging

from tensorflow_tts import InputError, Voice
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.trainers import train

STYLES = {"plain": (1.0, 0), "quick-high": (1.3, 3), "slow-low": (0.8, -3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a folder made by `tensorflow-tts preprocess`")
    parser.add_argument("run", help="the run folder; an existing run resumes")
    parser.add_argument("--config", default="fastspeech2-small", help="a preset or a YAML file")
    parser.add_argument("--steps", type=int, help="the step to reach")
    parser.add_argument("--text", default="Speed and pitch are inputs of this model.")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    try:
        run = train(args.config, args.dump, args.run, steps=args.steps)
        voice = Voice.load(run.path)
        for name, (speed, semitones) in STYLES.items():
            path = run.path / f"example-{name}.wav"
            voice.synthesize(args.text, speed=speed, pitch=semitones).save(path)
            print(path)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    train_if_old_flags()
    main()
