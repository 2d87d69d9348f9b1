"""The public API for adding a model from another package. It imports TensorFlow."""

from tensorflow_tts.core.controls import PITCH, SPEED, Control
from tensorflow_tts.core.registry import Architecture
from tensorflow_tts.layers.aligner import Aligner, AlignerSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import Timing, whole_durations
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.layers.randomness import dropout, next_seed
from tensorflow_tts.losses.masked import masked_l1
from tensorflow_tts.modeling.base import AcousticModel, Vocoder
from tensorflow_tts.trainers.acoustic import AcousticTrainer, Forced
from tensorflow_tts.trainers.base import BaseTrainer
from tensorflow_tts.trainers.settings import LossWeights, RunSettings

__all__ = [
    "PITCH",
    "SPEED",
    "AcousticModel",
    "AcousticTrainer",
    "Aligner",
    "AlignerSettings",
    "Architecture",
    "BaseTrainer",
    "Control",
    "Conv",
    "Forced",
    "LossWeights",
    "RunSettings",
    "SpeakerTerm",
    "Table",
    "Timing",
    "Vocoder",
    "dropout",
    "masked_l1",
    "next_seed",
    "whole_durations",
]
