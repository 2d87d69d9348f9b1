"""Layer and batch normalisation, with statistics in float32."""

from typing import Any

import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding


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
        centred = values - tf.reduce_mean(values, -1, keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), -1, keepdims=True)
        scaled = centred * tf.math.rsqrt(variance + self.epsilon) * self.scale
        return self.cast(tf.nn.bias_add(scaled, self.offset))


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
        mean, variance = tf.convert_to_tensor(self.mean), tf.convert_to_tensor(self.variance)
        if training and self.trainable:
            count = tf.maximum(tf.reduce_sum(tf.cast(valid, tf.float32)), 1.0)
            kept_mean, kept_variance = mean, variance
            mean = tf.reduce_sum(clear_padding(values, valid), [0, 1]) / count
            variance = tf.reduce_sum(clear_padding(tf.square(values - mean), valid), [0, 1]) / count
            self.mean.assign(mean + self.momentum * (kept_mean - mean))
            self.variance.assign(variance + self.momentum * (kept_variance - variance))
        gain = tf.math.rsqrt(variance + self.epsilon) * self.scale
        return self.cast((values - mean) * gain + self.offset)
