"""The `tensorflow-tts` command."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from tensorflow_tts import __version__
from tensorflow_tts.core.console import run_command

# Each module has `add_arguments(parser)` and `run(args)`, and imports its work inside `run`.
COMMANDS = {
    "say": "speak text with a voice",
    "serve": "speak over HTTP (OpenAI's speech API) and Wyoming, with a page to try voices",
    "voices": "list the pretrained voices, by language",
    "make-voice": "turn recordings into a voice: preprocess, fine-tune and export",
    "record": "record a corpus in the browser, one sentence at a time",
    "segment": "cut long recordings into a corpus of clips, with their text or without",
    "check": "check recordings and their transcripts for problems",
    "preprocess": "extract training features from a corpus into a dump folder",
    "train": "train or fine-tune a model on a dump, or resume a run",
    "extract": "add a model's predicted durations or mel spectrograms to a dump",
    "export": "convert a voice or a model to TFLite, ONNX or another format",
    "evaluate": "score a voice: speed, size, similarity to recordings and word error rate",
    "import": "convert a checkpoint of Piper, Kokoro, TensorFlowTTS 1.8 or HiFi-GAN",
}
# Where a command's name cannot be a module's.
_MODULES = {"make-voice": "make_voice", "import": "import_model"}


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """Return the parser, with the options of the chosen command."""
    parser = argparse.ArgumentParser(
        prog="tensorflow-tts", description="From recordings to a text-to-speech voice."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        # Abbreviated flags would become promises that a new flag could break.
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == command:
            module = importlib.import_module(f"tensorflow_tts.cli.{_MODULES.get(name, name)}")
            module.add_arguments(sub)
            sub.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The status is 2 for invalid input, and 1 if the work failed."""
    words = list(sys.argv[1:] if argv is None else argv)
    args = build_parser(words[0] if words else None).parse_args(words)
    if args.command in ("say", "serve", "evaluate"):
        # Each sentence has a new length, for which cuDNN would time all its algorithms again.
        os.environ.setdefault("TF_CUDNN_USE_AUTOTUNE", "0")
    return run_command(lambda: args.run(args))
