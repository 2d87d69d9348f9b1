"""A writer for each format, and a check of what it wrote."""

from tensorflow_tts.export.exporting import export

__all__ = ["export"]
