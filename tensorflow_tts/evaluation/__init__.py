"""Scores for a voice."""

from tensorflow_tts.evaluation.evaluating import evaluate

__all__ = ["evaluate"]
