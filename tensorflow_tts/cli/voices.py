"""`tensorflow-tts voices`: list the pretrained voices."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("--language", metavar="L", help="list one language, such as de, pt_BR or Welsh")
    add("--json", type=Path, metavar="F", help="write the list, with licences, as JSON")


def run(args: argparse.Namespace) -> None:
    """Print the voices by language."""
    from tensorflow_tts.importers import list_voices

    print(list_voices(args.language, json=args.json))
