"""Measure this package beside TensorFlowTTS 1.8, Piper and Kokoro, in turn, on Linux.

    python benchmarks/peers CORPUS OLD_ENVIRONMENT PIPER_ENVIRONMENT KOKORO_VOICES [--measure ...]

CORPUS is in the LJSpeech layout. It prints the tables of docs/performance.md.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import preprocessing
import speaking
import training
from old_models import PARAMETERS
from turns import Bench

MEASURES = {
    "preprocessing": preprocessing.compare,
    "training": training.compare,
    "models": speaking.compare_models,
    "piper": speaking.compare_with_piper,
    "kokoro": speaking.compare_with_kokoro,
    "voices": speaking.compare_voices,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("old", type=Path, help="an environment that runs TensorFlowTTS 1.8")
    parser.add_argument("piper", type=Path, help="an environment that has piper-tts")
    parser.add_argument("kokoro_voices", type=Path, help="the folder of Kokoro's NAME.bin files")
    parser.add_argument("--measure", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--models", nargs="+", choices=PARAMETERS, default=list(PARAMETERS))
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.cores])
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"

    pythons = dict.fromkeys(("ours", "kokoro"), Path(sys.executable))
    pythons |= {side: getattr(args, side).resolve() / "bin/python" for side in ("old", "piper")}
    with tempfile.TemporaryDirectory() as scratch:
        inputs = args.corpus.resolve(), args.kokoro_voices.resolve()
        bench = Bench(pythons, *inputs, Path(scratch), args.models)
        for name in args.measure:
            MEASURES[name](bench)


if __name__ == "__main__":
    main()
