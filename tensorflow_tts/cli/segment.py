"""`tensorflow-tts segment`."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("recordings", nargs="+", type=Path, metavar="AUDIO", help="audio or video of any length")
    add("corpus", type=Path, metavar="CORPUS", help="a new folder for metadata.csv and wavs/")
    add(
        "--text",
        type=Path,
        metavar="F",
        help="what was read, as plain text, SRT or VTT (default: such a file beside each "
        "recording, or else a transcript by Whisper)",
    )
    add("--language", metavar="L", help="the language of the speech, such as fr (default: detect)")
    add("--encoding", metavar="E", help="the text's encoding, such as cp1251 (default: detect)")


def run(args: argparse.Namespace) -> None:
    """Cut the recordings, and list what was left out."""
    from tensorflow_tts.corpus import segment

    result = segment(
        args.recordings, args.corpus, text=args.text, language=args.language, encoding=args.encoding
    )
    language = "" if result.language == "en" else f" --language {result.language}"
    print(result)
    print(f"Next: tensorflow-tts check {shlex.quote(str(result.path))}{language}")
