"""Corpora as people have them: layouts, validation of each row, and the report."""

from tensorflow_tts.corpus.checking import check

__all__ = ["check"]
