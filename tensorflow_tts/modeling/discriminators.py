"""GAN discriminators for vocoders: multi-scale, multi-period and Parallel WaveGAN's."""

import math
from dataclasses import dataclass
from types import MappingProxyType

import tensorflow as tf

from tensorflow_tts.core.settings import require, require_fraction, require_positive
from tensorflow_tts.layers.activations import leaky_relu
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, pad_time

# For each sub-discriminator, its feature maps and then its scores, each `[batch, time, channels]`.
DiscriminatorOutputs = list[list[tf.Tensor]]


@dataclass(frozen=True)
class MultiScaleSettings:
    """MelGAN's multi-scale discriminator.

    Attributes:
        scales: The number of sub-discriminators. Each takes audio at half the previous rate.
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


@dataclass(frozen=True)
class MultiPeriodSettings:
    """HiFi-GAN's multi-period discriminator.

    Attributes:
        periods: Each has a sub-discriminator, which takes samples that far apart.
        channels: The width of each layer.
        strides: The stride of each layer.
    """

    periods: tuple[int, ...] = (2, 3, 5, 7, 11)
    channels: tuple[int, ...] = (32, 128, 512, 1024, 1024)
    strides: tuple[int, ...] = (3, 3, 3, 3, 1)
    kernel: int = 5
    slope: float = 0.1
    weight_norm: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "periods", "channels", "strides", "kernel")
        require_fraction(self, "slope")
        require(
            0 < len(self.channels) == len(self.strides),
            f"channels has {len(self.channels)} values and strides has {len(self.strides)}. "
            "Give each one value for every layer.",
        )


@dataclass(frozen=True)
class DilatedSettings:
    """Parallel WaveGAN's discriminator. `layers` includes the output layer."""

    layers: int = 10
    channels: int = 64
    kernel: int = 3
    slope: float = 0.2
    bias: bool = True
    weight_norm: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "channels", "kernel")
        require_fraction(self, "slope")
        require(self.layers > 1, f"layers must be 2 or more, not {self.layers}.")


class _ConvDiscriminator(Layer):
    """Convolutions with a leaky ReLU after each, and an output layer for scores."""

    stored_names = MappingProxyType({"score_head": "verdict"})

    convs: list[Conv]
    score_head: Conv
    slope: float

    def call(self, values: tf.Tensor) -> list[tf.Tensor]:
        """Return every layer's output for `[batch, samples, 1]`."""
        outputs = []
        for conv in self.convs:
            values = leaky_relu(conv(values), self.slope)
            outputs.append(values)
        return [*outputs, self.score_head(values)]


class ScaleDiscriminator(_ConvDiscriminator):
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
        self.score_head = Conv(wider, 1, 3, weight_norm=settings.weight_norm, dtype="float32")


class MultiScaleDiscriminator(Layer):
    """Scores audio at several sample rates."""

    def __init__(self, settings: MultiScaleSettings) -> None:
        super().__init__()
        self.scales = [ScaleDiscriminator(settings) for _ in range(settings.scales)]

    def call(self, audio: tf.Tensor) -> DiscriminatorOutputs:
        """Score `[batch, samples]`."""
        values, outputs = tf.expand_dims(audio, -1), []
        for scale in self.scales:
            outputs.append(scale(values))
            values = tf.nn.conv1d(values, tf.fill([4, 1, 1], 0.25), 2, "SAME")
        return outputs


class PeriodDiscriminator(_ConvDiscriminator):
    """Strided convolutions over each of the `period` interleaved signals in a waveform."""

    def __init__(self, settings: MultiPeriodSettings, period: int) -> None:
        super().__init__()
        self.slope, self.period = settings.slope, period
        options: dict = {"weight_norm": settings.weight_norm, "initializer": "he_normal"}
        widths = (1, *settings.channels)
        self.convs = [
            Conv(widths[index], widths[index + 1], settings.kernel, stride=stride, **options)
            for index, stride in enumerate(settings.strides)
        ]
        self.score_head = Conv(widths[-1], 1, 3, weight_norm=settings.weight_norm, dtype="float32")

    def call(self, values: tf.Tensor) -> list[tf.Tensor]:
        """Return every layer's output for `[batch, samples, 1]`, one phase after another."""
        batch, period = tf.shape(values)[0], self.period
        values = pad_time(values, 0, -tf.shape(values)[1] % period, "reflect")
        phases = tf.transpose(tf.reshape(values, [batch, -1, period]), [0, 2, 1])
        outputs = super().call(tf.reshape(phases, [batch * period, -1, 1]))
        return [tf.reshape(output, [batch, -1, output.shape[-1]]) for output in outputs]


class DilatedDiscriminator(_ConvDiscriminator):
    """Scores every sample, through convolutions of dilation 1, 1, 2, 3 and so on."""

    def __init__(self, settings: DilatedSettings) -> None:
        super().__init__()
        self.slope, width, kernel = settings.slope, settings.channels, settings.kernel
        options: dict = {"weight_norm": settings.weight_norm, "bias": settings.bias}
        inner: dict = options | {"initializer": "he_normal"}
        self.convs = [
            Conv(width if index else 1, width, kernel, dilation=max(index, 1), **inner)
            for index in range(settings.layers - 1)
        ]
        self.score_head = Conv(width, 1, kernel, dtype="float32", **options)

    def call(self, audio: tf.Tensor) -> DiscriminatorOutputs:
        """Score `[batch, samples]`."""
        return [super().call(tf.expand_dims(audio, -1))]
