"""`tensorflow-tts check`."""

import argparse
from pathlib import Path

from tensorflow_tts.cli.corpus_options import add_corpus_options, corpus_overrides


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("corpora", nargs="+", type=Path, metavar="CORPUS", help="recordings and their transcripts")
    add("--listen", action="store_true", help="find wrong transcripts with a speech recogniser")
    add("--json", type=Path, metavar="F", help="write the kept, skipped and suspect rows as JSON")
    add("--html", type=Path, metavar="F", help="write an HTML report with plots and audio")
    add_corpus_options(parser)


def run(args: argparse.Namespace) -> None:
    """Check the corpora and print the summary."""
    from tensorflow_tts.corpus import check

    report = check(
        args.corpora,
        config=args.config,
        overrides=corpus_overrides(args),
        like=args.like,
        json=args.json,
        html=args.html,
        listen=args.listen,
    )
    print(report)
