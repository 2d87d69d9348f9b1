"""Text to tokens: normalisation, sentence splitting, front ends and the symbol table."""

from tensorflow_tts.text.normalization import normalize

__all__ = ["normalize"]
