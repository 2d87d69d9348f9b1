"""From text to audio with a trained voice. An exported voice needs no TensorFlow."""

from tensorflow_tts.synthesis.say import say

__all__ = ["say"]
