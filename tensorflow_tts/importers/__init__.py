"""Readers for the voices that other projects publish as ONNX files, and their catalogue."""

from tensorflow_tts.importers.voice_list import list_voices

__all__ = ["list_voices"]
