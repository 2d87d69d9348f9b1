"""Corpora as people have them: layouts, validation of each row, and the report."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorflow_tts.corpus.checking import check

__all__ = ["check"]


def __getattr__(name: str) -> Any:
    # Importing the settings or the row types should not load the decoders and front ends.
    if name == "check":
        from tensorflow_tts.corpus.checking import check

        return check
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
