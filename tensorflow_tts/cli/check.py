"""`tensorflow-tts check`."""

import argparse
import sys
from pathlib import Path

from tensorflow_tts.cli.corpus_options import add_corpus_options, corpus_overrides


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add = parser.add_argument
    add("corpora", nargs="+", type=Path, metavar="CORPUS", help="a folder, or its list of clips")
    add("--json", type=Path, metavar="F", help="write the kept and the skipped rows")
    add("--html", type=Path, metavar="F", help="write a page with plots and clips to listen to")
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
    )
    # A redirected Windows console cannot encode most scripts.
    encoding = sys.stdout.encoding or "utf-8"
    print(str(report).encode(encoding, "backslashreplace").decode(encoding))
