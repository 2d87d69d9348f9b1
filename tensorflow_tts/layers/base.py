"""What all our layers share."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any, Literal

import keras
import tensorflow as tf

Activation = Literal["identity", "tanh", "relu", "relu6", "swish", "mish", "gelu", "gelu_new"]

_blank = contextvars.ContextVar("blank", default=False)


@contextlib.contextmanager
def blank_weights() -> Iterator[None]:
    """Start weights at zero, for a model that is about to be loaded: random draws take seconds."""
    token = _blank.set(True)
    try:
        yield
    finally:
        _blank.reset(token)


def softplus(values: tf.Tensor) -> tf.Tensor:
    """Compute in float32, since a GPU has no bfloat16 kernel and would leave it to the host."""
    return tf.cast(tf.nn.softplus(tf.cast(values, tf.float32)), values.dtype)


ACTIVATIONS: dict[str, Callable[[tf.Tensor], tf.Tensor]] = {
    "identity": tf.identity,
    "tanh": tf.tanh,
    "relu": tf.nn.relu,
    "relu6": tf.nn.relu6,
    "swish": lambda x: x * tf.sigmoid(x),
    "mish": lambda x: x * tf.tanh(softplus(x)),
    "gelu": tf.nn.gelu,
    "gelu_new": lambda x: tf.nn.gelu(x, approximate=True),
}


class Layer(keras.layers.Layer):
    """A layer that makes its weights in `__init__` and does its own casting.

    A model is then complete without an example call. Automatic casting is off because it would
    round pitch, audio and targets to 16 bits on their way through a mixed-precision model.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(autocast=False, **kwargs)
        self.built = True

    def weight(
        self, name: str, shape: tuple[int, ...], initializer: Any, trainable: bool = True
    ) -> keras.Variable:
        """Add a weight that is always read as float32."""
        initializer = "zeros" if _blank.get() else initializer
        return self.add_weight(
            name=name, shape=shape, initializer=initializer, trainable=trainable, autocast=False
        )

    def cast(self, values: Any) -> tf.Tensor:
        """Convert a tensor or weight to the precision in which this layer computes."""
        return tf.cast(tf.convert_to_tensor(values), self.compute_dtype)


def clear_padding(values: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Zero `[batch, time, channels]` where boolean `[batch, time]` is false."""
    return values * tf.expand_dims(tf.cast(valid, values.dtype), -1)


def lengths_of(valid: tf.Tensor) -> tf.Tensor:
    """Count the true steps of a boolean `[batch, time]`."""
    return tf.reduce_sum(tf.cast(valid, tf.int32), 1)
