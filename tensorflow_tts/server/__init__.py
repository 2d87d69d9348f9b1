"""The commands that answer over HTTP, and their pages."""

from tensorflow_tts.server.recording import record
from tensorflow_tts.server.serving import serve

__all__ = ["record", "serve"]
