"""Norms whose scale and offset come from a style, and the residual blocks made of them."""

from typing import Any

import keras
import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv, pad_time
from tensorflow_tts.layers.randomness import dropout

SLOPE = 0.2
_EPSILON = 1e-5


def regroup(values: tf.Tensor, *shape: int) -> tf.Tensor:
    """Reshape all but the batch axis. For a batch of one the shape is constant, for XNNPACK."""
    return tf.reshape(values, [values.shape[0] or tf.shape(values)[0], *shape])


class AdaIN(Layer):
    """Adaptive instance normalisation: each channel over time, with statistics in float32."""

    def __init__(self, style: int, channels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel = self.weight(
            "kernel", (style, 2 * channels), keras.initializers.VarianceScaling(0.1)
        )
        self.bias = self.weight("bias", (2 * channels,), "zeros")

    def call(self, values: tf.Tensor, style: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape, given a `[batch, size]` style."""
        return self.cast(self.normalize(values, style, valid))

    def normalize(
        self, values: tf.Tensor, style: tf.Tensor, valid: tf.Tensor | None, gain: Any = 1.0
    ) -> tf.Tensor:
        """Return the float32 result times `gain`, in one multiplication and one addition."""
        values = tf.cast(values, tf.float32)
        mean = _mean_over_time(values, valid)
        variance = _mean_over_time(tf.math.squared_difference(values, mean), valid)
        scale, offset = self._affine(style)
        scale *= tf.math.rsqrt(variance + _EPSILON)
        return values * (gain * scale) + gain * (offset - mean * scale)

    def _affine(self, style: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        both = tf.nn.bias_add(tf.matmul(style, self.kernel), self.bias)
        scale, offset = tf.split(tf.expand_dims(both, 1), 2, -1)
        return 1 + scale, offset


class AdaLN(AdaIN):
    """Adaptive layer normalisation: each time step over its channels."""

    def call(self, values: tf.Tensor, style: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        mean, variance = tf.nn.moments(tf.cast(values, tf.float32), [2], keepdims=True)
        scale, offset = self._affine(style)
        return (values - mean) * tf.math.rsqrt(variance + _EPSILON) * scale + offset


def _mean_over_time(values: tf.Tensor, valid: tf.Tensor | None) -> tf.Tensor:
    if valid is None:
        return tf.reduce_mean(values, 1, keepdims=True)
    weights = tf.expand_dims(tf.cast(valid, tf.float32), -1)
    count = tf.maximum(tf.reduce_sum(weights, 1, keepdims=True), 1.0)
    return tf.reduce_sum(values * weights, 1, keepdims=True) / count


class Doubling(Layer):
    """A depthwise transposed convolution of width 3 and stride 2."""

    def __init__(self, channels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        interpolation = tf.tile([[0.5], [1.0], [0.5]], [1, channels])
        self.kernel = self.weight("kernel", (3, channels), interpolation)
        self.bias = self.weight("bias", (channels,), "zeros")

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to `[batch, 2 * time, channels]`."""
        early, middle, late = tf.unstack(self.cast(self.kernel))
        following = pad_time(values[:, 1:], 0, 1, "zeros")
        pairs = tf.concat([middle * values, late * values + early * following], -1)
        return regroup(pairs, -1, values.shape[-1]) + self.cast(self.bias)


class AdaINBlock(Layer):
    """Two styled convolutions and a shortcut. With `double`, it also doubles the length."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        style: int,
        *,
        double: bool = False,
        rate: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.norms = [AdaIN(style, inputs), AdaIN(style, outputs)]
        self.doubling = Doubling(inputs) if double else None
        self.convs = [Conv(inputs, outputs, 3), Conv(outputs, outputs, 3)]
        self.shortcut = Conv(inputs, outputs, bias=False) if inputs != outputs else None

    def call(
        self, values: tf.Tensor, style: tf.Tensor, valid: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Map `[batch, time, inputs]` to `outputs` channels. Padding holds no useful values."""
        inner = values = self.cast(values)
        if self.shortcut is not None:
            values = self.shortcut(values)
        for index, (norm, conv) in enumerate(zip(self.norms, self.convs, strict=True)):
            inner = clear_padding(tf.nn.leaky_relu(norm(inner, style, valid), SLOPE), valid)
            if self.doubling is not None and index == 0:
                values, valid = doubled(values), doubled_mask(valid)
                inner = clear_padding(self.doubling(inner), valid)
            inner = conv(dropout(inner, self.rate, training))
        return (values + inner) * 0.5**0.5


def doubled(values: tf.Tensor) -> tf.Tensor:
    """Repeat each step of `[batch, time, channels]`."""
    return regroup(tf.concat([values, values], -1), -1, values.shape[-1])


def doubled_mask(valid: tf.Tensor) -> tf.Tensor:
    """Repeat each step of a boolean `[batch, time]`."""
    return regroup(tf.stack([tf.cast(valid, tf.float32)] * 2, -1), -1) > 0
