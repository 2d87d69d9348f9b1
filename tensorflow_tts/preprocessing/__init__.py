"""From a corpus to a dump of features on disk."""

from tensorflow_tts.preprocessing.pipeline import preprocess

__all__ = ["preprocess"]
