"""Readers for the weights, configs and dumps of other projects."""

from tensorflow_tts.legacy.importing import Imported, import_model

__all__ = ["Imported", "import_model"]
