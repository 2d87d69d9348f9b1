"""Run recordings, or `.npy` files of natural-log mels, through a vocoder alone."""

import argparse
from pathlib import Path

from tensorflow_tts import InputError
from tensorflow_tts.synthesis.resynthesis import open_vocoder, resynthesize


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vocoder", help="a model, run, voice or export")
    parser.add_argument("inputs", nargs="+", type=Path, help="audio or .npy files")
    parser.add_argument("--out-dir", type=Path, required=True, help="the folder to write")
    args = parser.parse_args()

    try:
        vocoder = open_vocoder(args.vocoder)
        for source in args.inputs:
            path = args.out_dir / f"{source.stem}-vocoded.wav"
            resynthesize(vocoder, source).save(path)
            print(path)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
