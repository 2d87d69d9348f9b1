"""Several stages in one call."""

from tensorflow_tts.workflows.extraction import extract
from tensorflow_tts.workflows.voice_making import make_voice

__all__ = ["extract", "make_voice"]
