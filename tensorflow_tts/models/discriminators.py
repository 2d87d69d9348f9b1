"""Networks that tell generated audio from recordings."""

import math
from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv

# For each sub-network, its inner outputs and then its verdicts, each `[batch, time, channels]`.
Judgements = list[list[tf.Tensor]]


@dataclass(frozen=True)
class MultiScaleSettings:
    """MelGAN's discriminator.

    Attributes:
        scales: Copies of the network, each hearing the audio at half the rate of the one before.
        channels: Width of the first layer. Each stride multiplies it, up to `max_channels`.
        span: A strided layer has `span * stride + 1` taps.
        group_channels: Input channels in one group of a strided layer; `null` for no groups.
    """

    scales: int = 3
    channels: int = 16
    max_channels: int = 1024
    strides: tuple[int, ...] = (4, 4, 4, 4)
    span: int = 10
    group_channels: int | None = 4
    slope: float = 0.2
    weight_norm: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "scales", "channels", "max_channels", "strides", "span")
        require_positive(self, "group_channels")
        require_fraction(self, "slope")


class ScaleDiscriminator(Layer):
    """Strided convolutions over a waveform."""

    def __init__(self, settings: MultiScaleSettings) -> None:
        super().__init__()
        self.slope, width = settings.slope, settings.channels
        options: dict = {"weight_norm": settings.weight_norm, "initializer": "he_normal"}
        convs = [Conv(1, width, 15, **options)]
        for stride in settings.strides:
            wider = min(width * stride, settings.max_channels)
            wanted = width // (settings.group_channels or width)
            groups = math.gcd(max(wanted, 1), width, wider)
            taps = settings.span * stride + 1
            convs.append(Conv(width, wider, taps, stride=stride, groups=groups, **options))
            width = wider
        wider = min(2 * width, settings.max_channels)
        self.convs = [*convs, Conv(width, wider, 5, **options)]
        self.verdict = Conv(wider, 1, 3, weight_norm=settings.weight_norm, dtype="float32")

    def call(self, values: tf.Tensor) -> list[tf.Tensor]:
        """Return every layer's output for `[batch, samples, 1]`."""
        outputs = []
        for conv in self.convs:
            values = tf.nn.leaky_relu(conv(values), self.slope)
            outputs.append(values)
        return [*outputs, self.verdict(values)]


class MultiScaleDiscriminator(Layer):
    """Judges audio at several sample rates."""

    def __init__(self, settings: MultiScaleSettings) -> None:
        super().__init__()
        self.scales = [ScaleDiscriminator(settings) for _ in range(settings.scales)]

    def call(self, audio: tf.Tensor) -> Judgements:
        """Judge `[batch, samples]`."""
        values, judgements = tf.expand_dims(audio, -1), []
        for scale in self.scales:
            judgements.append(scale(values))
            values = tf.nn.conv1d(values, tf.fill([4, 1, 1], 0.25), 2, "SAME")
        return judgements
