"""Corpora as people have them: layouts, validation of each row, and the report."""

from tensorflow_tts.corpus.checking import check
from tensorflow_tts.corpus.segmenting.pipeline import segment

__all__ = ["check", "segment"]
