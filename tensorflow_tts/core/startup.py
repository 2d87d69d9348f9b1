"""Shortening the start of a program that uses TensorFlow."""

import contextlib
import gc
import importlib
import sys
from collections.abc import Iterator

from tensorflow_tts.core.quiet import in_command

# TensorFlow and Keras import these if they are installed, for features that no command uses.
_OPTIONAL = ("IPython", "jax", "matplotlib", "pandas", "scipy", "sklearn")


def import_tensorflow() -> None:
    """Import TensorFlow and Keras. In a command, they do without their optional libraries."""
    if "tensorflow" in sys.modules:
        return
    with collector_paused(), _hidden(_OPTIONAL if in_command() else ()):
        importlib.import_module("tensorflow")
        importlib.import_module("keras")


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pause garbage collection, for an import or a trace: nearly all of their objects stay."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextlib.contextmanager
def _hidden(modules: tuple[str, ...]) -> Iterator[None]:
    """Make those of the modules that are not yet imported look absent, until the block ends."""
    absent = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]
