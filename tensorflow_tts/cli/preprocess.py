"""`tensorflow-tts preprocess`: turn a corpus into a dump of features."""

import argparse
from pathlib import Path

from tensorflow_tts.cli.corpus_options import add_corpus_options, corpus_overrides


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("corpora", nargs="+", type=Path, metavar="CORPUS", help="recordings and their transcripts")
    add("dump", type=Path, metavar="DUMP", help="a new folder for features, or a dump to update")
    add("--durations", type=Path, metavar="DIR", help="TextGrids or <id>-durations.npy files")
    add("--workers", type=int, metavar="N", help="number of processes (default: one per core)")
    add_corpus_options(parser)


def run(args: argparse.Namespace) -> None:
    """Write the dump and say what it holds."""
    from tensorflow_tts.preprocessing import preprocess

    dump = preprocess(
        args.corpora,
        args.dump,
        config=args.config,
        overrides=corpus_overrides(args),
        like=args.like,
        durations=args.durations,
        workers=args.workers,
    )
    minutes = sum(clip.frames for clip in dump.clips) * dump.info.features.frame_seconds / 60
    speakers = len({clip.speaker for clip in dump.clips})
    print(
        f"Wrote {dump.path}: {minutes:.1f} minutes from {speakers} speaker{'s' * (speakers > 1)}; "
        f"clips: {len(dump.split('train'))} for training, "
        f"{len(dump.split('valid'))} for validation."
    )
