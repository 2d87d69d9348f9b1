"""Training: a short trainer per model, and the step, loop and run folder that all share."""

from tensorflow_tts.trainers.launch import train

__all__ = ["train"]
