"""The pattern that harmonics leave on mel bands."""

import math

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import mel_frequencies

# Above this, mel bands are too wide to show single harmonics.
_RESOLVED_BELOW_HZ = 3000.0


def harmonic_ripple(hertz: tf.Tensor, features: Features) -> tf.Tensor:
    """Map `[batch, frames]` pitch to `[batch, frames, bands]`: 1 on a harmonic, -1 between two."""
    centres = mel_frequencies(features)
    ripple = tf.cos(2 * math.pi * centres / tf.expand_dims(hertz, -1))
    return ripple * (centres < _RESOLVED_BELOW_HZ).astype(np.float32)
