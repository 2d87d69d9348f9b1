"""Layer and batch normalisation, with statistics in float32."""

from typing import Any

import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.gradients import with_gradient

Tensors = tuple[Any, ...]


class LayerNorm(Layer):
    """Normalises each time step over its channels."""

    def __init__(self, channels: int, epsilon: float = 1e-5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.epsilon = epsilon
        self.scale = self.weight("scale", (channels,), "ones")
        self.offset = self.weight("offset", (channels,), "zeros")

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        values = tf.cast(values, tf.float32)
        result = _layer_norm(values, self.scale, self.offset, epsilon=self.epsilon)[0]
        result.set_shape(values.shape)
        return self.cast(result)


def _layer_norm_gradients(upstream: tf.Tensor, *tensors: tf.Tensor, epsilon: float) -> Tensors:
    _, scale, _, normed, gain = tensors
    scaled = upstream * scale
    along = tf.reduce_mean(scaled * normed, -1, keepdims=True)
    by_values = (scaled - tf.reduce_mean(scaled, -1, keepdims=True) - normed * along) * gain
    return by_values, _sum_steps(upstream * normed), _sum_steps(upstream)


@with_gradient(_layer_norm_gradients)
def _layer_norm(values: tf.Tensor, scale: Any, offset: Any, *, epsilon: float) -> Tensors:
    centred = values - tf.reduce_mean(values, -1, keepdims=True)
    gain = tf.math.rsqrt(tf.reduce_mean(tf.square(centred), -1, keepdims=True) + epsilon)
    normed = centred * gain
    return tf.nn.bias_add(normed * scale, offset), normed, gain


def _sum_steps(values: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(values, list(range(values.shape.rank - 1)))


class BatchNorm(Layer):
    """Batch normalisation whose statistics leave out padding.

    Setting `trainable` to false also holds the statistics, as it does in Keras.
    """

    momentum, epsilon = 0.99, 1e-3

    def __init__(self, channels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scale = self.weight("scale", (channels,), "ones")
        self.offset = self.weight("offset", (channels,), "zeros")
        self.mean = self.weight("mean", (channels,), "zeros", trainable=False)
        self.variance = self.weight("variance", (channels,), "ones", trainable=False)

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape, given boolean `[batch, time]`."""
        values = tf.cast(values, tf.float32)
        if not (training and self.trainable):
            mean, variance = tf.convert_to_tensor(self.mean), tf.convert_to_tensor(self.variance)
            gain = tf.math.rsqrt(variance + self.epsilon) * self.scale
            return self.cast((values - mean) * gain + self.offset)
        result, *seen = _batch_norm(values, valid, self.scale, self.offset, epsilon=self.epsilon)
        for weight, own in zip((self.mean, self.variance), seen, strict=True):
            own.set_shape(weight.shape)
            weight.assign(own + self.momentum * (tf.convert_to_tensor(weight) - own))
        result.set_shape(values.shape)
        return self.cast(result)


def _batch_norm_gradients(upstream: tf.Tensor, *tensors: tf.Tensor, epsilon: float) -> Tensors:
    values, valid, scale, _, mean, variance = tensors
    gain = tf.math.rsqrt(variance + epsilon)
    normed = (values - mean) * gain
    by_scale, by_offset = _sum_steps(upstream * normed), _sum_steps(upstream)
    count = _count(valid)
    by_statistics = clear_padding(normed * (by_scale / count) + by_offset / count, valid)
    return (upstream - by_statistics) * (gain * scale), None, by_scale, by_offset


@with_gradient(_batch_norm_gradients)
def _batch_norm(
    values: tf.Tensor, valid: tf.Tensor, scale: Any, offset: Any, *, epsilon: float
) -> Tensors:
    """Normalise by the batch's own mean and variance, and also return those."""
    count = _count(valid)
    mean = _sum_steps(clear_padding(values, valid)) / count
    centred = values - mean
    variance = _sum_steps(clear_padding(tf.square(centred), valid)) / count
    return centred * (tf.math.rsqrt(variance + epsilon) * scale) + offset, mean, variance


def _count(valid: tf.Tensor) -> tf.Tensor:
    return tf.maximum(tf.reduce_sum(tf.cast(valid, tf.float32)), 1.0)
