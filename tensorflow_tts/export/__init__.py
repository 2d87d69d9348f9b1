"""A writer for each format, and a check of what it wrote."""

from tensorflow_tts.export.exporting import export
from tensorflow_tts.export.results import Exported

__all__ = ["Exported", "export"]
