"""From a corpus to a dump of features on disk."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorflow_tts.preprocessing.pipeline import preprocess

__all__ = ["preprocess"]


def __getattr__(name: str) -> Any:
    # Reading a dump should not cost the import of the corpus reader and the front ends.
    if name == "preprocess":
        from tensorflow_tts.preprocessing.pipeline import preprocess

        return preprocess
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
