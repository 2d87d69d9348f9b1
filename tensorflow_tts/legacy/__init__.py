"""Readers for the weights, configs and dumps of other projects."""

from typing import TYPE_CHECKING, Any

from tensorflow_tts.legacy.importing import import_model

if TYPE_CHECKING:
    from tensorflow_tts.legacy.scripts import train_if_old_flags

__all__ = ["import_model", "train_if_old_flags"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that loading a checkpoint does not wait for all of preprocessing.
    if name == "train_if_old_flags":
        from tensorflow_tts.legacy.scripts import train_if_old_flags

        return train_if_old_flags
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
