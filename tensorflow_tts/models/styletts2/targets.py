"""The pitch and energy of a recording, at the two steps for each frame that the networks use."""

import tensorflow as tf

from tensorflow_tts.models.styletts2.adain import regroup
from tensorflow_tts.models.styletts2.predictors import Curves

# Fitted so that the energy of Kokoro's own speech is the one that it predicted.
_POWER_SCALE, _POWER_FLOOR = 0.3, 8e-5


def recorded_curves(f0: tf.Tensor, energy: tf.Tensor, valid: tf.Tensor) -> Curves:
    """Turn a dump's `[batch, frames]` arrays into curves, given the boolean mask of frames."""
    power = tf.math.log(_POWER_SCALE * tf.square(energy) + _POWER_FLOOR)
    return Curves(_interpolate(f0, f0 > 0), _interpolate(power, valid))


def _interpolate(values: tf.Tensor, known: tf.Tensor) -> tf.Tensor:
    """Give each frame two steps, on the line towards each neighbour if both frames are known."""
    edged, edged_known = (tf.pad(each, [[0, 0], [1, 1]]) for each in (values, known))
    steps = [
        tf.where(known & edged_known[:, side], 0.75 * values + 0.25 * edged[:, side], values)
        for side in (slice(None, -2), slice(2, None))
    ]
    return regroup(tf.stack(steps, -1), -1)
