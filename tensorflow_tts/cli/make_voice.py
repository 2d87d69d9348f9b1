"""`tensorflow-tts make-voice`."""

import argparse
import shlex
from pathlib import Path

from tensorflow_tts.cli.corpus_options import add_corpus_options, corpus_overrides


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("corpora", nargs="+", type=Path, metavar="CORPUS", help="recordings and their transcripts")
    add("voice", type=Path, metavar="VOICE", help="a new folder, or a voice to train further")
    add("--minutes", type=float, default=20, metavar="N", help="for the whole job (default: 20)")
    add("--from", dest="base", type=Path, metavar="V", help="a voice or model to fine-tune")
    add_corpus_options(parser)


def run(args: argparse.Namespace) -> None:
    """Make the voice, and say how to use it."""
    from tensorflow_tts.workflows import make_voice

    made = make_voice(
        args.corpora,
        args.voice,
        minutes=args.minutes,
        base=args.base,
        like=args.like,
        config=args.config,
        overrides=corpus_overrides(args),
    )
    vocoder = "its own vocoder" if made.has_vocoder else "Griffin-Lim"
    print(f"Made the voice {made.path}, which speaks through {vocoder}. Listen to {made.sample}.")
    voice = shlex.join([str(made.path), *(["--speaker", made.speaker] if made.speaker else [])])
    print(f'Next: tensorflow-tts say "Hello." --voice {voice} -o hello.wav')
