"""Run recordings, or `.npy` files of natural-log mel spectrograms, through a vocoder alone."""

import argparse
import sys
from pathlib import Path

from tensorflow_tts.synthesis.resynthesis import open_vocoder, resynthesize

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script


def main(args: argparse.Namespace) -> None:
    vocoder = open_vocoder(args.vocoder)
    for source in args.inputs:
        path = args.out_dir / f"{source.stem}-vocoded.wav"
        resynthesize(vocoder, source, out=path)
        print(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vocoder", help="a model, run, voice or export")
    parser.add_argument("inputs", nargs="+", type=Path, help="audio or .npy files")
    parser.add_argument("--out-dir", type=Path, required=True, help="the folder to write")
    run_script(main, parser)
