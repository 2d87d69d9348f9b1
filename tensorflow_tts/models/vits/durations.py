"""VITS's stochastic duration predictor: a flow from noise to each token's log duration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv, DepthwiseConv
from tensorflow_tts.layers.embeddings import SpeakerProjection
from tensorflow_tts.layers.normalization import LayerNorm
from tensorflow_tts.layers.randomness import dropout, next_seed
from tensorflow_tts.losses.masked import masked_mean
from tensorflow_tts.models.vits import spline


@dataclass(frozen=True)
class DurationSettings:
    """The flow has `splines` coupling layers, each with `layers` separable convolutions."""

    splines: int = 3
    layers: int = 3
    channels: int = 192
    kernel: int = 3
    dropout: float = 0.5

    def __post_init__(self) -> None:
        require_positive(self, "splines", "layers", "channels", "kernel")
        require_fraction(self, "dropout")


class SeparableBlock(Layer):
    """A dilated depthwise convolution and a dense layer, on a residual path."""

    def __init__(self, channels: int, kernel: int, dilation: int) -> None:
        super().__init__()
        self.mix, self.mix_norm = DepthwiseConv(channels, kernel, dilation), LayerNorm(channels)
        self.dense, self.dense_norm = Conv(channels, channels), LayerNorm(channels)

    def call(self, values: tf.Tensor, valid: tf.Tensor, rate: float) -> tf.Tensor:
        """Map `[batch, tokens, channels]` to the same shape, with dropout at `rate`."""
        inner = tf.nn.gelu(self.mix_norm(self.mix(clear_padding(values, valid))))
        return values + dropout(tf.nn.gelu(self.dense_norm(self.dense(inner))), rate, True)


class SeparableNetwork(Layer):
    """Separable blocks of growing dilation, between two dense layers."""

    def __init__(
        self, settings: DurationSettings, inputs: int, outputs: int, initializer: str
    ) -> None:
        super().__init__()
        width, kernel = settings.channels, settings.kernel
        self.first = Conv(inputs, width)
        self.blocks = [SeparableBlock(width, kernel, kernel**n) for n in range(settings.layers)]
        self.head = Conv(width, outputs, initializer=initializer, dtype="float32")

    def call(
        self, values: tf.Tensor, valid: tf.Tensor, condition: tf.Tensor | None, rate: float = 0.0
    ) -> tf.Tensor:
        """Map `[batch, tokens, inputs]` to float32 `[batch, tokens, outputs]`."""
        hidden = self.first(values)
        if condition is not None:
            hidden += self.cast(condition)
        for block in self.blocks:
            hidden = block(hidden, valid, rate=rate)
        return self.head(hidden)


class SplineCoupling(Layer):
    """The first of two channels chooses a spline for the second, and then they swap."""

    def __init__(self, settings: DurationSettings) -> None:
        super().__init__()
        self.network = SeparableNetwork(settings, 1, spline.PARAMETERS, "zeros")
        sizes = np.arange(spline.PARAMETERS) < 2 * spline.BINS
        self._scale = np.where(sizes, settings.channels**-0.5, 1).astype(np.float32)

    def call(
        self, values: tf.Tensor, valid: tf.Tensor, condition: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Map `[batch, tokens, 2]` to the same shape, and give the log derivatives."""
        kept, changed = tf.split(values, 2, -1)
        changed, logs = spline.forward(changed, self.network(kept, valid, condition) * self._scale)
        return tf.concat([changed, kept], -1), logs

    def inverse(self, values: tf.Tensor, valid: tf.Tensor, condition: tf.Tensor) -> tf.Tensor:
        changed, kept = tf.split(values, 2, -1)
        changed = spline.inverse(changed, self.network(kept, valid, condition) * self._scale)
        return tf.concat([kept, changed], -1)


class AffineFlow(Layer):
    """A scale and a shift for each of two channels."""

    def __init__(self) -> None:
        super().__init__()
        self.log_scale = self.weight("log_scale", (2,), "zeros")
        self.shift = self.weight("shift", (2,), "zeros")

    def inverse(self, values: tf.Tensor) -> tf.Tensor:
        return (values - self.shift) * tf.exp(-self.log_scale)


def _run_flow(
    affine: AffineFlow,
    couplings: Sequence[SplineCoupling],
    values: tf.Tensor,
    valid: tf.Tensor,
    condition: tf.Tensor,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the result and each token's log-determinant, `[batch, tokens, 1]`."""
    values, total = (
        values * tf.exp(affine.log_scale) + affine.shift,
        tf.reduce_sum(affine.log_scale),
    )
    for coupling in couplings:
        values, logs = coupling(values, valid, condition)
        total += logs
    return values, total


class StochasticDurationPredictor(Layer):
    """A flow over two channels: the log duration, and one that only makes the flow richer."""

    def __init__(self, settings: DurationSettings, inputs: int, speaker_channels: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.channels
        self.speaker = SpeakerProjection(speaker_channels, width) if speaker_channels else None
        self.context = SeparableNetwork(settings, inputs, width, "glorot_uniform")
        self.affine = AffineFlow()
        self.couplings = [SplineCoupling(settings) for _ in range(settings.splines)]

    def condition(
        self, hidden: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor | None, training: bool
    ) -> tf.Tensor:
        """Return what the flow knows of the text, given the text encoder's output."""
        bias = self.speaker(speaker) if self.speaker else None
        rate = self.settings.dropout if training else 0.0
        return self.context(tf.stop_gradient(hidden), valid, bias, rate=rate)

    def sample(self, noise: tf.Tensor, valid: tf.Tensor, condition: tf.Tensor) -> tf.Tensor:
        """Turn `[batch, tokens, 2]` noise into `[batch, tokens]` log durations."""
        for coupling in reversed(self.couplings):
            noise = coupling.inverse(noise, valid, condition)
        # Training has one more coupling here. It only swaps, and changes the spare channel.
        return self.affine.inverse(tf.reverse(noise, [2]))[..., 0]


class DurationPosterior(Layer):
    """What training adds to the predictor: variational dequantisation and augmentation."""

    def __init__(self, settings: DurationSettings) -> None:
        super().__init__()
        self.context = SeparableNetwork(settings, 1, settings.channels, "glorot_uniform")
        self.affine = AffineFlow()
        self.couplings = [SplineCoupling(settings) for _ in range(settings.splines + 1)]
        self.spare_coupling = SplineCoupling(settings)

    def bound(
        self,
        predictor: StochasticDurationPredictor,
        durations: tf.Tensor,
        valid: tf.Tensor,
        condition: tf.Tensor,
    ) -> tf.Tensor:
        """Return `[batch]` upper bounds on the negative log-likelihood of a token's duration."""
        frames = tf.cast(tf.maximum(durations, 1), tf.float32)[..., None]
        noise = tf.random.stateless_normal(tf.shape(frames) * [1, 1, 2], next_seed())
        given = condition + self.context(tf.math.log(frames), valid, None)
        drawn, spread = _run_flow(self.affine, self.couplings, noise, valid, given)
        logit, spare = tf.split(drawn, 2, -1)
        spread += tf.math.log_sigmoid(logit) + tf.math.log_sigmoid(-logit)
        log_posterior = _log_normal(noise) - spread

        logs = tf.math.log(tf.maximum(frames - tf.sigmoid(logit), 1e-5))
        couplings = [self.spare_coupling, *predictor.couplings]
        values = tf.concat([logs, spare], -1)
        values, spread = _run_flow(predictor.affine, couplings, values, valid, condition)
        return masked_mean(log_posterior - (_log_normal(values) + spread - logs), valid)


def _log_normal(values: tf.Tensor) -> tf.Tensor:
    return -tf.reduce_sum(tf.square(values) + math.log(2 * math.pi), -1, keepdims=True) / 2
