"""The command line that the example scripts share."""

import argparse
import logging
from collections.abc import Callable
from pathlib import Path

from tensorflow_tts import InputError, RunError


def training_parser(description: str | None, preset: str | None) -> argparse.ArgumentParser:
    """Return a parser with the arguments that every training script takes."""
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("dump", type=Path, help="the folder of preprocessed recordings")
    add("run", type=Path, help="the folder for checkpoints and logs; an existing run resumes")
    add("--corpus", type=Path, help="recordings to preprocess into the dump first")
    add("--config", default=preset, help="a preset, a YAML file, or a model to fine-tune")
    add("--steps", type=int, help="stop at this step (default: the preset's train.steps)")
    add("--text", default="The ferry leaves at dawn.", help="what to say after training")
    add("--export", type=Path, metavar="FOLDER", help="also export the model to TFLite")
    return parser


def run_script(main: Callable[[argparse.Namespace], None], parser: argparse.ArgumentParser) -> None:
    """Call `main` with the parsed arguments, showing progress, and errors without a traceback."""
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        main(args)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")
    except RunError as error:
        parser.exit(1, f"error: {error}\n")
