"""The activations of vocoders, two of which take a parameter."""

from typing import Literal

import tensorflow as tf

from tensorflow_tts.layers.base import ACTIVATIONS, Activation

Rectifier = Literal["leaky_relu", "elu", Activation]


def rectify(values: tf.Tensor, name: Rectifier, slope: float) -> tf.Tensor:
    """Apply an activation. `slope` is that of `leaky_relu` and `elu` just below zero."""
    if name == "leaky_relu":
        return tf.nn.leaky_relu(values, slope)
    if name == "elu":
        return tf.nn.relu(values) + slope * tf.nn.elu(tf.minimum(values, 0))
    return ACTIVATIONS[name](values)
