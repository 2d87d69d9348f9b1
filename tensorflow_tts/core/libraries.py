"""Importing a library that the small install leaves out."""

import importlib
from typing import Any

from tensorflow_tts.core.errors import InputError


def import_for(job: str, module: str, packages: str) -> Any:
    """Import a module, or say which packages a job such as "Reading HTML" needs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{job} needs a library that is not installed. Run `pip install {packages}`."
        ) from None
