"""Convolutions over time."""

import math
from typing import Any, Literal, get_args

import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.conv_ops import convolve
from tensorflow_tts.layers.fixed_window import clear_past_end, steps_past_end
from tensorflow_tts.layers.gradients import with_gradient
from tensorflow_tts.layers.purpose import uses_gpu

Padding = Literal["zeros", "reflect", "symmetric"]


def pad_time(values: tf.Tensor, left: int, right: int, mode: Padding) -> tf.Tensor:
    """Pad the time axis. Unlike `tf.pad`, mirroring accepts input shorter than the padding."""
    if mode == "zeros":
        return tf.pad(clear_past_end(values), [[0, 0], [left, right], [0, 0]])
    edge = 1 if mode == "symmetric" else 0
    if (past := steps_past_end(values)) is None:
        padded = _mirror(values, left, right, edge=edge)[0]
        padded.set_shape([values.shape[0], None, values.shape[2]])
        return padded
    steps = tf.shape(values)[1]
    index = tf.concat([tf.range(-left, 0), past - past[0], tf.range(steps, steps + right)], 0)
    return tf.gather(values, _fold(index, -past[0] - 1, edge), axis=1)


def _fold(index: tf.Tensor, last: tf.Tensor, edge: int) -> tf.Tensor:
    """Reflect the positions that lie before 0 or after `last`."""
    index = tf.maximum(index, -index - edge)
    return tf.maximum(tf.minimum(index, 2 * last + edge - index), 0)


def _mirror_gradients(upstream: tf.Tensor, *tensors: tf.Tensor, edge: int) -> tuple[Any, ...]:
    _, left, right, index = tensors
    batch, padded, channels = tf.unstack(tf.shape(upstream))
    steps = padded - left - right
    rows = tf.range(batch)[:, None] * steps + index
    summed = tf.math.unsorted_segment_sum(upstream, rows, batch * steps)
    return tf.reshape(summed, [batch, steps, channels]), None, None


@with_gradient(_mirror_gradients)
def _mirror(values: tf.Tensor, left: Any, right: Any, *, edge: int) -> tuple[tf.Tensor, tf.Tensor]:
    steps = tf.shape(values)[1]
    index = _fold(tf.range(-left, steps + right), steps - 1, edge)
    return tf.gather(values, index, axis=1), index


class _Filter(Layer):
    """A kernel `[width, inputs, outputs]` and a bias, with optional weight normalisation."""

    def __init__(
        self,
        shape: tuple[int, int, int],
        *,
        bias: bool = True,
        weight_norm: bool = False,
        initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.kernel = self.weight("kernel", shape, initializer)
        self.gain = self.weight("gain", shape[-1:], _norm(self.kernel)) if weight_norm else None
        self.bias = self.weight("bias", shape[-1:], "zeros") if bias else None

    def effective_kernel(self) -> tf.Tensor:
        kernel = tf.convert_to_tensor(self.kernel)
        if self.gain is not None:
            kernel = _with_norm(kernel, tf.convert_to_tensor(self.gain))[0]
            kernel.set_shape(self.kernel.shape)
        return self.cast(kernel)

    def add_bias(self, values: tf.Tensor) -> tf.Tensor:
        return values if self.bias is None else tf.nn.bias_add(values, self.cast(self.bias))


def _norm(kernel: tf.Tensor) -> tf.Tensor:
    return tf.sqrt(tf.maximum(tf.reduce_sum(tf.square(kernel), [0, 1]), 1e-12))


def _with_norm_gradients(
    upstream: tf.Tensor, kernel: tf.Tensor, gain: tf.Tensor, norm: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    by_gain = tf.reduce_sum(upstream * kernel, [0, 1]) / norm
    return (upstream - kernel * (by_gain / norm)) * (gain / norm), by_gain


@with_gradient(_with_norm_gradients)
def _with_norm(kernel: tf.Tensor, gain: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Scale each output's weights to the norm `gain`. Also return the norms that they had."""
    norm = _norm(kernel)
    return kernel * (gain / norm), norm


class Conv(_Filter):
    """Convolution that keeps the length, or divides it by `stride`. Width 1 is a dense layer."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        width: int = 1,
        *,
        dilation: int = 1,
        stride: int = 1,
        groups: int = 1,
        padding: Padding = "zeros",
        **kwargs: Any,
    ) -> None:
        if padding not in get_args(Padding):
            raise ValueError(
                f"Conv has padding={padding!r}. Use one of {', '.join(get_args(Padding))}. "
                "Each pads both ends, and zeros is Keras's `same`."
            )
        if inputs % groups or outputs % groups:
            raise ValueError(
                f"Conv has {groups} groups, which must divide both its {inputs} inputs "
                f"and its {outputs} outputs."
            )
        super().__init__((width, inputs // groups, outputs), **kwargs)
        self.width, self.dilation, self.stride = width, dilation, stride
        self.groups, self.padding = groups, padding

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, inputs]` to `[batch, ceil(time / stride), outputs]`."""
        values, kernel = self.cast(values), self.effective_kernel()
        if self.width == self.stride == self.groups == 1:
            return self._dense(values, tf.squeeze(kernel, 0))
        same = self.padding == "zeros" and self.stride == self.groups == 1
        if not same:
            reach = (self.width - 1) * self.dilation
            values = pad_time(values, reach // 2, reach - reach // 2, self.padding)
        if self.groups > 1 and not uses_gpu():
            return self.add_bias(_grouped(values, kernel, self.stride, self.dilation, self.groups))
        return self.add_bias(
            convolve(values, kernel, stride=self.stride, dilation=self.dilation, same=same)
        )

    def _dense(self, values: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        shape = tf.shape(values)
        # Before the reshape, TensorFlow can fuse the bias into the product.
        flat = self.add_bias(tf.matmul(tf.reshape(values, [-1, kernel.shape[0]]), kernel))
        return tf.reshape(flat, [shape[0], shape[1], kernel.shape[1]])


def _grouped(
    padded: tf.Tensor, kernel: tf.Tensor, stride: int, dilation: int, groups: int
) -> tf.Tensor:
    """Grouped convolution as a few dense ones with block-diagonal kernels.

    TensorFlow's own has no gradient on some CPUs and a very slow one on the rest.
    """
    _, inputs, outputs = kernel.shape
    blocks = math.gcd(groups, max(1, min(groups // 4, 16)))
    merged = groups // blocks
    diagonal = np.kron(np.eye(merged), np.ones((inputs, outputs // groups)))
    kernel = tf.tile(kernel, [1, merged, 1]) * tf.constant(np.tile(diagonal, blocks), kernel.dtype)
    pairs = zip(tf.split(padded, blocks, -1), tf.split(kernel, blocks, -1), strict=True)
    parts = [convolve(part, taps, stride=stride, dilation=dilation) for part, taps in pairs]
    return tf.concat(parts, -1)


class Upsample(_Filter):
    """Transposed convolution, computed as a plain one and a reshape.

    Input step t adds tap j at position `t * scale + j`, and the result is cropped equally at both
    ends. The `width` is at least `scale`, and twice that by default.
    """

    def __init__(
        self, inputs: int, outputs: int, scale: int, width: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__((width or 2 * scale, inputs, outputs), **kwargs)
        self.scale = scale

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, inputs]` to `[batch, time * scale, outputs]`."""
        (width, inputs, outputs), scale = self.kernel.shape, self.scale
        kernel, taps = self.effective_kernel(), -(-width // scale)
        if width % scale:
            kernel = tf.pad(kernel, [[0, taps * scale - width], [0, 0], [0, 0]])
        # Each output step sees `taps` input steps: the kernel's later parts act on the earlier.
        parts = tf.reverse(tf.reshape(kernel, [taps, scale, inputs, outputs]), [0])
        kernel = tf.reshape(tf.transpose(parts, [0, 2, 1, 3]), [taps, inputs, -1])
        padded = pad_time(self.cast(values), taps - 1, taps - 1, "zeros")
        phases = convolve(padded, kernel)
        samples = tf.reshape(phases, [tf.shape(values)[0], -1, outputs])
        start = (width - scale) // 2
        return self.add_bias(samples[:, start : start - (taps - 1) * scale or None])


class DepthwiseConv(_Filter):
    """Filters each channel by itself, keeping the length."""

    def __init__(self, channels: int, width: int, dilation: int = 1, **kwargs: Any) -> None:
        super().__init__((width, 1, channels), initializer="lecun_normal", **kwargs)
        self.dilation = dilation

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        width, _, channels = self.kernel.shape
        if self.dilation > 1:
            # A sum of shifted copies, since TensorFlow dilates by rearranging the whole batch.
            reach, taps = (width - 1) * self.dilation, tf.unstack(self.effective_kernel())
            padded = pad_time(self.cast(values), reach // 2, reach - reach // 2, "zeros")
            pairs = zip(range(0, reach + 1, self.dilation), taps, strict=True)
            return self.add_bias(
                tf.add_n([padded[:, n : n - reach or None] * tap for n, tap in pairs])
            )
        kernel = tf.reshape(self.effective_kernel(), [1, width, channels, 1])
        image = tf.expand_dims(clear_past_end(self.cast(values)), 1)
        return self.add_bias(tf.squeeze(tf.nn.depthwise_conv2d(image, kernel, [1] * 4, "SAME"), 1))
