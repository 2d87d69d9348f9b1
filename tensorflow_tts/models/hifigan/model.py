"""The HiFi-GAN generator."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.activations import Rectifier, rectify
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, Padding, Upsample
from tensorflow_tts.modeling.base import DataSpec, Vocoder, require_hop


@dataclass(frozen=True)
class HiFiGANSettings:
    """The generator. The defaults are the official V1.

    Attributes:
        channels: Width after the first convolution. Each stage halves it.
        kernel: Of the first and last convolution.
        scales: How much each stage upsamples.
        upsample_kernels: The width of each stage's transposed convolution; `null` for twice
            its scale.
        block_type: Type 1 follows each dilated convolution with a plain one; type 2 does not.
        block_kernels: The width of each of a stage's parallel residual blocks.
        block_dilations: The dilations of each of those blocks.
        slope: Of `leaky_relu` or `elu`, below zero.
        last_slope: The same, before the last convolution.
        padding: For the first and last convolution.
        bias: For all but the transposed convolutions, which always have one.
        weight_norm: For the first, last and transposed convolutions.
        bounded: Whether the output goes through tanh.
    """

    channels: int = 512
    kernel: int = 7
    scales: tuple[int, ...] = (8, 8, 2, 2)
    upsample_kernels: tuple[int, ...] | None = None
    block_type: Literal[1, 2] = 1
    block_kernels: tuple[int, ...] = (3, 7, 11)
    block_dilations: tuple[tuple[int, ...], ...] = ((1, 3, 5), (1, 3, 5), (1, 3, 5))
    activation: Rectifier = "leaky_relu"
    slope: float = 0.1
    last_slope: float = 0.01
    padding: Padding = "zeros"
    block_padding: Padding = "zeros"
    bias: bool = True
    weight_norm: bool = False
    block_weight_norm: bool = False
    bounded: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "channels", "kernel", "scales", "upsample_kernels", "block_kernels")
        require_positive(self, "slope", "last_slope", or_zero=True)
        require(
            self.channels >= 2 ** len(self.scales),
            f"channels ({self.channels}) is too small to halve {len(self.scales)} times.",
        )
        require(
            len(self.widths) == len(self.scales)
            and all(width >= scale for width, scale in zip(self.widths, self.scales, strict=True)),
            f"upsample_kernels {list(self.widths)} do not fit scales {list(self.scales)}. "
            "Give one for each scale, at least as large as it, or null.",
        )
        require(
            0 < len(self.block_kernels) == len(self.block_dilations),
            f"block_kernels has {len(self.block_kernels)} values and block_dilations has "
            f"{len(self.block_dilations)} lists. Give one of each for every block.",
        )
        require(
            all(min(dilations, default=0) > 0 for dilations in self.block_dilations),
            "each list of block_dilations must hold one or more numbers above zero.",
        )

    @property
    def widths(self) -> tuple[int, ...]:
        """The width of each transposed convolution."""
        return self.upsample_kernels or tuple(2 * scale for scale in self.scales)


class ResidualBlock(Layer):
    """Residual steps of one kernel width. Type 2 has no `plain` convolutions."""

    def __init__(
        self, settings: HiFiGANSettings, channels: int, width: int, dilations: tuple[int, ...]
    ) -> None:
        super().__init__()
        self.activation, self.slope = settings.activation, settings.slope

        def conv(dilation: int, variance: float) -> Conv:
            return Conv(
                channels,
                channels,
                width,
                dilation=dilation,
                padding=settings.block_padding,
                bias=settings.bias,
                weight_norm=settings.block_weight_norm,
                initializer=VarianceScaling(variance),
            )

        # The last convolution of each branch starts small, so a block starts near the identity.
        paired = settings.block_type == 1
        self.dilated = [conv(dilation, 2.0 if paired else 0.2) for dilation in dilations]
        self.plain = [conv(1, 0.2) for _ in dilations if paired]

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        for index, dilated in enumerate(self.dilated):
            branch = dilated(rectify(values, self.activation, self.slope))
            if self.plain:
                branch = self.plain[index](rectify(branch, self.activation, self.slope))
            values += branch
        return values


class Stage(Layer):
    """Upsamples, halves the channels, and averages residual blocks of several widths."""

    def __init__(self, settings: HiFiGANSettings, inputs: int, scale: int, width: int) -> None:
        super().__init__()
        self.activation, self.slope = settings.activation, settings.slope
        # Only one tap in `scale` meets an input, so the usual fan-in is that much too large.
        self.upsample = Upsample(
            inputs,
            inputs // 2,
            scale,
            width,
            weight_norm=settings.weight_norm,
            initializer=VarianceScaling(float(scale)),
        )
        self.blocks = [
            ResidualBlock(settings, inputs // 2, *block)
            for block in zip(settings.block_kernels, settings.block_dilations, strict=True)
        ]

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, inputs]` to `[batch, time * scale, inputs // 2]`."""
        values = self.upsample(rectify(values, self.activation, self.slope))
        return tf.add_n([block(values) for block in self.blocks]) * (1 / len(self.blocks))


class HiFiGAN(Vocoder):
    """The generator of HiFi-GAN (arXiv 2010.05646)."""

    architecture = "hifigan"
    settings_class = HiFiGANSettings

    def __init__(self, settings: HiFiGANSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        require_hop("model.scales", settings.scales, spec.features.hop)
        options: dict[str, Any] = {
            "bias": settings.bias,
            "weight_norm": settings.weight_norm,
            "padding": settings.padding,
        }
        self.first = Conv(spec.features.bands, settings.channels, settings.kernel, **options)
        self.stages = [
            Stage(settings, settings.channels >> index, scale, settings.widths[index])
            for index, scale in enumerate(settings.scales)
        ]
        # Float32, because 16 bits of float are too few for audio. It starts at a speaking level.
        self.last = Conv(
            settings.channels >> len(settings.scales),
            1,
            settings.kernel,
            initializer=VarianceScaling(1e-3),
            dtype="float32",
            **options,
        )

    @property
    def context_frames(self) -> int:
        settings = self.settings
        blocks = max(
            width // 2 * (sum(dilations) + len(dilations) * (settings.block_type == 1))
            for width, dilations in zip(
                settings.block_kernels, settings.block_dilations, strict=True
            )
        )
        steps = settings.kernel // 2
        for scale, width in reversed(list(zip(settings.scales, settings.widths, strict=True))):
            steps = math.ceil((steps + blocks + math.ceil((width - scale) / 2)) / scale)
        return int(steps + settings.kernel // 2)

    def call(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        """Map normalised `[batch, frames, bands]` to float32 `audio` `[batch, frames * hop]`."""
        settings, values = self.settings, self.first(mel)
        for stage in self.stages:
            values = stage(values)
        values = self.last(rectify(values, settings.activation, settings.last_slope))
        return {"audio": tf.squeeze(tf.tanh(values) if settings.bounded else values, -1)}

    def infer(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        return self(self.normalize_mel(mel))
