"""The commands that answer over HTTP, and their pages."""

from tensorflow_tts.server.recording import record

__all__ = ["record"]
