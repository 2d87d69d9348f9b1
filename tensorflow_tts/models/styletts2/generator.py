"""The generator: iSTFTNet (arXiv 2203.02395) with a harmonic source, AdaIN and snake activations.

It does nine tenths of the work of synthesis. No shape in it is computed at run time, so a TFLite
interpreter can give all of it to XNNPACK, and can reuse its buffers.
"""

import math
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.conv_ops import convolve
from tensorflow_tts.layers.convolution import Conv, Upsample, pad_time
from tensorflow_tts.layers.purpose import is_for_tflite
from tensorflow_tts.models.styletts2.adain import AdaIN, regroup
from tensorflow_tts.models.styletts2.settings import IstftSettings
from tensorflow_tts.models.styletts2.source import bins_of, inverse_stft
from tensorflow_tts.models.styletts2.winograd import TILE, winograd_convolve

_SLOPE, _LAST_SLOPE = 0.1, 0.01
# Snake divides by its frequency, which training may take through zero.
_LEAST_ALPHA = 1e-6
# Far above any speech. It only keeps a diverging model's losses finite.
_MAX_LOG_MAGNITUDE = 25.0
# Below this many channels, Winograd's transforms cost more than they save.
_WINOGRAD_CHANNELS = 64


class StageLength(NamedTuple):
    """What is known of a stage's length: `per_frame` steps for each frame, and `extra` ones."""

    per_frame: int
    extra: int


class SnakeConv(Layer):
    """AdaIN, the snake activation x + sin²(αx) / α, and a convolution."""

    def __init__(
        self, channels: int, width: int, dilation: int, style: int, length: StageLength
    ) -> None:
        super().__init__()
        self.norm = AdaIN(style, channels)
        self.alpha = self.weight("alpha", (channels,), "ones")
        quiet = keras.initializers.VarianceScaling(0.1)
        self.conv = Conv(channels, channels, width, dilation=dilation, initializer=quiet)
        period = TILE * dilation
        suits = width > TILE and channels >= _WINOGRAD_CHANNELS and length.per_frame % period == 0
        self.fill = -length.extra % period if suits else None

    def call(self, values: tf.Tensor, style: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        alpha = tf.convert_to_tensor(self.alpha)
        alpha = tf.where(tf.abs(alpha) < _LEAST_ALPHA, _LEAST_ALPHA, alpha)
        angle = self.norm.normalize(values, style, None, gain=alpha)
        values = (angle + tf.square(tf.sin(angle))) / alpha
        if self.fill is None or not is_for_tflite():
            return self.conv(values)
        with tf.init_scope():
            kernel = self.conv.kernel.numpy()
        return self.conv.add_bias(winograd_convolve(values, kernel, self.conv.dilation, self.fill))


class SnakeBlock(Layer):
    """For each dilation, a dilated `SnakeConv` and a plain one on a residual path."""

    def __init__(
        self, channels: int, width: int, dilations: tuple[int, ...], style: int, length: StageLength
    ) -> None:
        super().__init__()
        self.dilated = [SnakeConv(channels, width, each, style, length) for each in dilations]
        self.plain = [SnakeConv(channels, width, 1, style, length) for _ in dilations]

    def call(self, values: tf.Tensor, style: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        for dilated, plain in zip(self.dilated, self.plain, strict=True):
            values += plain(dilated(values, style), style)
        return values


class IstftStage(Layer):
    """Upsamples, adds the source at the new rate, and averages parallel blocks."""

    def __init__(self, settings: IstftSettings, index: int, inputs: int, style: int) -> None:
        super().__init__()
        channels, scales = inputs // 2, settings.scales
        self.stride = math.prod(scales[index + 1 :])
        # The last stage has the steps of the centred STFT, which has one at each end of the audio.
        length = StageLength(2 * math.prod(scales[: index + 1]), extra=int(self.stride == 1))
        self.upsample = Upsample(inputs, channels, scales[index])
        width = 1 if self.stride == 1 else 2 * self.stride
        self.source = Conv(2 * bins_of(settings.hop), channels, width)
        self.source_block, *self.blocks = (
            SnakeBlock(channels, kernel, settings.dilations, style, length)
            for kernel in (settings.source_kernels[index], *settings.kernels)
        )

    def call(self, values: tf.Tensor, source: tf.Tensor, style: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, inputs]` to the stage's length and half the channels."""
        values, source = self.upsample(tf.nn.leaky_relu(values, _SLOPE)), self.cast(source)
        if self.stride == 1:
            values = tf.concat([values[:, 1:2], values], 1)
        else:
            source = pad_time(source, (self.stride + 1) // 2, (self.stride + 1) // 2, "zeros")
        source = convolve(source, self.source.effective_kernel(), stride=self.stride)
        values += self.source_block(self.source.add_bias(source), style)
        first, *others = (block(values, style) for block in self.blocks)
        return sum(others, first) * (1 / len(self.blocks))


class IstftGenerator(Layer):
    """Predicts the magnitudes and angles of a short STFT, and inverts it."""

    def __init__(self, settings: IstftSettings, inputs: int, style: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hop, stages = settings.hop, len(settings.scales)
        self.stages = [IstftStage(settings, n, inputs >> n, style) for n in range(stages)]
        quiet = keras.initializers.VarianceScaling(0.1)
        self.head = Conv(
            inputs >> stages, 2 * bins_of(self.hop), 7, initializer=quiet, dtype="float32"
        )
        assert self.head.bias is not None
        # Speech is far quieter than a magnitude of 1 in every bin.
        self.head.bias.assign(tf.repeat([-3.0, 0.0], bins_of(self.hop)))

    def call(self, latent: tf.Tensor, source: tf.Tensor, style: tf.Tensor) -> tf.Tensor:
        """Return float32 `[batch, samples]`. Its norms span all frames, so none may be padding.

        Args:
            latent: The decoder's output, with two steps in each frame's row.
            source: The source's magnitudes and angles.
            style: The acoustic style.
        """
        values = self.cast(regroup(latent, -1, latent.shape[-1] // 2))
        for stage in self.stages:
            values = stage(values, source, style)
        log_magnitude, angle = tf.split(self.head(tf.nn.leaky_relu(values, _LAST_SLOPE)), 2, -1)
        magnitude = tf.exp(tf.minimum(log_magnitude, _MAX_LOG_MAGNITUDE))
        return inverse_stft(magnitude, tf.sin(angle), self.hop)
