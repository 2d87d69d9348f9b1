"""The stages of the HiFi-GAN generator, which is also the decoder of VITS."""

import math
from dataclasses import dataclass
from typing import Literal

import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, Padding
from tensorflow_tts.modeling.upsampling import (
    UpsamplingSettings,
    UpsamplingStage,
)


@dataclass(frozen=True)
class HiFiGANSettings(UpsamplingSettings):
    """The generator. The defaults are those of the official V1.

    Attributes:
        upsample_kernels: The kernel size of each transposed convolution. `null` is twice its scale.
        block_type: Type 1 follows each dilated convolution with a plain one; type 2 does not.
        block_kernels: The kernel size of each of a stage's parallel residual blocks.
        block_dilations: The dilations of each of those blocks.
        last_slope: The activation's negative slope before the last convolution.
        block_weight_norm: Weight normalisation in the blocks. `weight_norm` covers the rest.
    """

    upsample_kernels: tuple[int, ...] | None = None
    block_type: Literal[1, 2] = 1
    block_kernels: tuple[int, ...] = (3, 7, 11)
    block_dilations: tuple[tuple[int, ...], ...] = ((1, 3, 5), (1, 3, 5), (1, 3, 5))
    slope: float = 0.1
    last_slope: float = 0.01
    padding: Padding = "zeros"
    block_padding: Padding = "zeros"
    block_weight_norm: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "upsample_kernels", "block_kernels")
        require_positive(self, "last_slope", or_zero=True)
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

    @property
    def context_frames(self) -> int:
        """How many frames on either side can change a frame's audio."""
        blocks = max(
            width // 2 * (sum(dilations) + len(dilations) * (self.block_type == 1))
            for width, dilations in zip(self.block_kernels, self.block_dilations, strict=True)
        )
        steps = self.kernel // 2
        for scale, width in reversed(list(zip(self.scales, self.widths, strict=True))):
            steps = math.ceil((steps + blocks + math.ceil((width - scale) / 2)) / scale)
        return int(steps + self.kernel // 2)


class HiFiGANBlock(Layer):
    """A residual block of one kernel size. Type 2 has no `plain` convolutions."""

    def __init__(
        self, settings: HiFiGANSettings, channels: int, width: int, dilations: tuple[int, ...]
    ) -> None:
        super().__init__()
        self.activate = settings.activate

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
            branch = dilated(self.activate(values))
            if self.plain:
                branch = self.plain[index](self.activate(branch))
            values += branch
        return values


class HiFiGANStage(UpsamplingStage):
    """Upsamples, and averages residual blocks of several widths (multi-receptive field fusion)."""

    def __init__(self, settings: HiFiGANSettings, index: int) -> None:
        super().__init__(settings, index, settings.widths[index])
        self.blocks = [
            HiFiGANBlock(settings, self.channels, *block)
            for block in zip(settings.block_kernels, settings.block_dilations, strict=True)
        ]

    def call(self, values: tf.Tensor) -> tf.Tensor:
        values = self.upsample(self.settings.activate(values))
        # XNNPACK has no `add_n`, and would hand all these samples back to the interpreter.
        first, *others = (block(values) for block in self.blocks)
        return sum(others, first) * (1 / len(self.blocks))
