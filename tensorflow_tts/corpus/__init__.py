"""Corpora as people have them: layouts, verdicts on each row, and the report."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorflow_tts.corpus.checking import check
    from tensorflow_tts.corpus.report import Report

__all__ = ["Report", "check"]


def __getattr__(name: str) -> Any:
    # Importing the settings or the row types should not load the decoders and front ends.
    if name in __all__:
        return getattr(importlib.import_module(f"{__name__}.checking"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
