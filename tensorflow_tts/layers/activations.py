"""The activations of vocoders, two of which take a parameter."""

from typing import Literal

import tensorflow as tf

from tensorflow_tts.layers.base import ACTIVATIONS, Activation
from tensorflow_tts.layers.purpose import is_for_cpu_training

Rectifier = Literal["leaky_relu", "elu", Activation]


def rectify(values: tf.Tensor, name: Rectifier, slope: float) -> tf.Tensor:
    """Apply an activation. `slope` is that of `leaky_relu` and `elu` just below zero."""
    if name == "leaky_relu":
        return leaky_relu(values, slope)
    if name == "elu":
        return tf.nn.relu(values) + slope * tf.nn.elu(tf.minimum(values, 0))
    return ACTIVATIONS[name](values)


def leaky_relu(values: tf.Tensor, slope: float) -> tf.Tensor:
    """Apply a leaky ReLU whose gradient reads its output, which the next layer keeps anyway."""
    if tf.executing_eagerly() or not is_for_cpu_training():
        return tf.nn.leaky_relu(values, slope)
    with values.graph.gradient_override_map({"LeakyRelu": "LeakyReluFromOutput"}):
        return tf.nn.leaky_relu(values, slope)


@tf.RegisterGradient("LeakyReluFromOutput")
def _leaky_relu_gradient(operation: tf.Operation, upstream: tf.Tensor) -> tf.Tensor:
    # A slope is never negative, so the output is above zero exactly where the input is.
    slope = operation.get_attr("alpha")
    return tf.raw_ops.LeakyReluGrad(gradients=upstream, features=operation.outputs[0], alpha=slope)
