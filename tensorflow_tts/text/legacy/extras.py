"""The libraries that only one old language needs."""

import importlib
from typing import Any

from tensorflow_tts.core.errors import TextError


def extra(module: str, name: str) -> Any:
    """Import a module, or say which of our extras installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise TextError(
            f"This voice reads {name.capitalize()} with {module.partition('.')[0]}, which is not "
            f'installed. Run `pip install "tensorflow-tts[{name}]"`.'
        ) from None
