"""`tensorflow-tts evaluate`."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "voice",
        nargs="?",
        metavar="VOICE",
        help="a voice, run, model or export; or piper:NAME or kokoro (default: bundled)",
    )
    add("--corpus", type=Path, metavar="C", help="recordings to compare with, or a dump")
    add("--file", type=Path, metavar="F", help="sentences to say, one per line")
    add("--encoding", metavar="E", help="the text encoding, such as cp1251 (default: detect)")
    add("--vocoder", metavar="V", help="a vocoder's run, model or export, or griffin-lim")
    add("--speaker", metavar="S", help="the speaker for all sentences (default: each clip's)")
    add("--out-dir", type=Path, metavar="DIR", help="a folder for the audio, as numbered WAVs")
    add("--json", type=Path, metavar="F", help="write the total and each sentence's scores as JSON")


def run(args: argparse.Namespace) -> None:
    """Score the voice, and print the scores."""
    from tensorflow_tts.evaluation import evaluate

    scores = evaluate(
        args.voice,
        corpus=args.corpus,
        file=args.file,
        encoding=args.encoding,
        vocoder=args.vocoder,
        speaker=args.speaker,
        out_dir=args.out_dir,
        json=args.json,
    )
    print(scores.summary())
