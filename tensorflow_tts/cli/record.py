"""`tensorflow-tts record`."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("corpus", type=Path, metavar="CORPUS", help="a new folder, or one to continue")
    add("--prompts", type=Path, metavar="F", help="your own sentences, one on each line")
    add("--port", type=int, metavar="N", help="the port, or 0 for any free one (default: 8765)")
    add("--encoding", metavar="E", help="the encoding of --prompts (default: detect)")


def run(args: argparse.Namespace) -> None:
    """Serve the page, and say what was recorded."""
    from tensorflow_tts.corpus.verdict import duration
    from tensorflow_tts.server.recording import DEFAULT_PORT, record

    def ready(address: str) -> None:
        print(f"Open {address} in a browser on this computer.")
        print("Each sentence is saved at once. To stop, press Finish there, or Ctrl-C.", flush=True)

    port = DEFAULT_PORT if args.port is None else args.port
    made = record(args.corpus, prompts=args.prompts, port=port, encoding=args.encoding, ready=ready)
    if not made.clips:
        print("Nothing was recorded.")
        return
    print(f"Clips in {made.path}: {made.clips:,}, with {duration(made.seconds)} of speech.")
    print(f"Next: tensorflow-tts check {shlex.quote(str(made.path))}")
