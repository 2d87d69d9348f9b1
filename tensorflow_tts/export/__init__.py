"""SavedModel and TFLite writers, with a check of what they wrote."""

from tensorflow_tts.export.exporting import Exported, export

__all__ = ["Exported", "export"]
