"""The generator design that MelGAN and HiFi-GAN share: stages of upsampling and residual blocks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.activations import Rectifier, rectify
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, Padding, Upsample
from tensorflow_tts.modeling.base import DataSpec, Vocoder, require_hop


@dataclass(frozen=True)
class UpsamplingSettings:
    """The settings of an upsampling generator.

    Attributes:
        channels: The width after the first convolution. Each stage halves it.
        kernel: The kernel size of the first and last convolution.
        scales: The upsampling factor of each stage.
        slope: The negative slope of `leaky_relu` or `elu`.
        padding: The padding of the first and last convolution.
        bias: Whether convolutions have a bias. The transposed ones always do.
        bounded: Whether the output goes through tanh.
    """

    channels: int = 512
    kernel: int = 7
    scales: tuple[int, ...] = (8, 8, 2, 2)
    activation: Rectifier = "leaky_relu"
    slope: float = 0.2
    padding: Padding = "reflect"
    bias: bool = True
    weight_norm: bool = False
    bounded: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "channels", "kernel", "scales")
        require_positive(self, "slope", or_zero=True)
        require(
            self.channels >= 2 ** len(self.scales),
            f"channels ({self.channels}) is too small to halve {len(self.scales)} times.",
        )

    def activate(self, values: tf.Tensor) -> tf.Tensor:
        """Apply the activation function."""
        return rectify(values, self.activation, self.slope)


class UpsamplingStage(Layer):
    """Maps `[batch, time, channels]` to `[batch, time * scale, channels // 2]`."""

    def __init__(self, settings: Any, index: int, width: int | None = None) -> None:
        super().__init__()
        inputs, scale = settings.channels >> index, settings.scales[index]
        self.settings, self.channels = settings, inputs // 2
        # Only one tap in `scale` meets an input, so the usual fan-in is that much too large.
        options = {"weight_norm": settings.weight_norm, "initializer": VarianceScaling(scale)}
        self.upsample = Upsample(inputs, self.channels, scale, width, **options)


class UpsamplingGenerator(Vocoder):
    """A convolution, a `stage` for each scale, and a convolution down to `signals` channels."""

    stage: Callable[[Any, int], UpsamplingStage]

    def __init__(self, settings: Any, spec: DataSpec, signals: int = 1, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        require_hop("model.scales", settings.scales, spec.features.hop, signals)
        options = {name: getattr(settings, name) for name in ("bias", "weight_norm", "padding")}
        self.first = Conv(spec.features.bands, settings.channels, settings.kernel, **options)
        self.stages = [self.stage(settings, index) for index in range(len(settings.scales))]
        # Audio needs float32 precision. Small initial weights start it at the level of speech.
        options |= {"dtype": "float32", "initializer": VarianceScaling(1e-3)}
        self.last = Conv(settings.channels >> len(self.stages), signals, settings.kernel, **options)

    def call(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        """Map normalised `[batch, frames, bands]` to float32 `audio` `[batch, frames * hop]`."""
        return {"audio": tf.squeeze(self._signals(mel), -1)}

    def infer(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"audio": self(self.normalize_mel(mel))["audio"]}

    def _signals(self, mel: tf.Tensor) -> tf.Tensor:
        settings, values = self.settings, self.first(mel)
        for stage in self.stages:
            values = stage(values)
        # Only HiFi-GAN gives the last activation a slope of its own.
        slope = getattr(settings, "last_slope", settings.slope)
        values = self.last(rectify(values, settings.activation, slope))
        return tf.tanh(values) if settings.bounded else values
