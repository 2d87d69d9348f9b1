"""From text to audio with a trained voice. An exported voice needs no TensorFlow."""

from tensorflow_tts.synthesis.saying import say

__all__ = ["say"]
