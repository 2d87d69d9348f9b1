"""The MelGAN and Multi-band MelGAN generators."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.activations import Rectifier, rectify
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, Padding, Upsample
from tensorflow_tts.modeling.base import DataSpec, Vocoder, require_hop
from tensorflow_tts.models.melgan.pqmf import Pqmf, PqmfSettings


@dataclass(frozen=True)
class MelGANSettings:
    """The generator.

    Attributes:
        channels: Width after the first convolution. Each stage halves it.
        scales: How much each stage upsamples.
        stacks: Residual stacks in a stage. Stack j has dilation `stack_kernel ** j`.
        slope: Of `leaky_relu` or `elu`, below zero.
        padding: For the first and last convolution.
        bounded: Whether the output goes through tanh.
    """

    channels: int = 512
    kernel: int = 7
    scales: tuple[int, ...] = (8, 8, 2, 2)
    stacks: int = 3
    stack_kernel: int = 3
    activation: Rectifier = "leaky_relu"
    slope: float = 0.2
    padding: Padding = "reflect"
    stack_padding: Padding = "reflect"
    bias: bool = True
    weight_norm: bool = False
    bounded: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "channels", "kernel", "scales", "stacks", "stack_kernel")
        require_positive(self, "slope", or_zero=True)
        require(
            self.channels >= 2 ** len(self.scales),
            f"channels ({self.channels}) is too small to halve {len(self.scales)} times.",
        )


@dataclass(frozen=True)
class MultiBandMelGANSettings(MelGANSettings):
    """A generator of `subbands` signals at a fraction of the rate, and their filter bank."""

    channels: int = 384
    scales: tuple[int, ...] = (8, 4, 2)
    stacks: int = 4
    subbands: int = 4
    pqmf: PqmfSettings = PqmfSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.subbands > 1, f"subbands must be 2 or more, not {self.subbands}.")


class ResidualStack(Layer):
    """A dilated convolution beside a learned shortcut."""

    def __init__(self, settings: MelGANSettings, channels: int, dilation: int) -> None:
        super().__init__()
        self.activation, self.slope = settings.activation, settings.slope
        options: dict[str, Any] = {"bias": settings.bias, "weight_norm": settings.weight_norm}
        self.dilated = Conv(
            channels,
            channels,
            settings.stack_kernel,
            dilation=dilation,
            padding=settings.stack_padding,
            initializer="he_normal",
            **options,
        )
        self.mix = Conv(channels, channels, initializer=VarianceScaling(0.2), **options)
        # A dozen random shortcuts in a row would be badly conditioned, and slow to learn through.
        self.shortcut = Conv(channels, channels, initializer=_identity, **options)

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        branch = self.dilated(rectify(values, self.activation, self.slope))
        return self.shortcut(values) + self.mix(rectify(branch, self.activation, self.slope))


def _identity(shape: tuple[int, ...]) -> tf.Tensor:
    return tf.constant(np.eye(shape[-1], dtype=np.float32)[None])


class Stage(Layer):
    """Upsamples, halves the channels, and applies the residual stacks."""

    def __init__(self, settings: MelGANSettings, inputs: int, scale: int) -> None:
        super().__init__()
        self.activation, self.slope = settings.activation, settings.slope
        # Only one tap in `scale` meets an input, so the usual fan-in is that much too large.
        self.upsample = Upsample(
            inputs,
            inputs // 2,
            scale,
            weight_norm=settings.weight_norm,
            initializer=VarianceScaling(float(scale)),
        )
        self.stacks = [
            ResidualStack(settings, inputs // 2, settings.stack_kernel**index)
            for index in range(settings.stacks)
        ]

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, inputs]` to `[batch, time * scale, inputs // 2]`."""
        values = self.upsample(rectify(values, self.activation, self.slope))
        for stack in self.stacks:
            values = stack(values)
        return values


class MelGAN(Vocoder):
    """The generator of MelGAN (arXiv 1910.06711)."""

    architecture = "melgan"
    settings_class: ClassVar[type] = MelGANSettings

    def __init__(
        self, settings: MelGANSettings, spec: DataSpec, signals: int = 1, **kwargs: Any
    ) -> None:
        super().__init__(settings, spec, **kwargs)
        require_hop("model.scales", settings.scales, spec.features.hop, signals)
        options: dict[str, Any] = {
            "bias": settings.bias,
            "weight_norm": settings.weight_norm,
            "padding": settings.padding,
        }
        self.first = Conv(spec.features.bands, settings.channels, settings.kernel, **options)
        self.stages = [
            Stage(settings, settings.channels >> index, scale)
            for index, scale in enumerate(settings.scales)
        ]
        # Float32, because 16 bits of float are too few for audio. It starts at a speaking level.
        self.last = Conv(
            settings.channels >> len(settings.scales),
            signals,
            settings.kernel,
            initializer=VarianceScaling(1e-3),
            dtype="float32",
            **options,
        )

    @property
    def context_frames(self) -> int:
        settings = self.settings
        dilations = sum(settings.stack_kernel**index for index in range(settings.stacks))
        steps = self._output_reach()
        for scale in reversed(settings.scales):
            steps = math.ceil((steps + dilations * (settings.stack_kernel // 2)) / scale + 0.5)
        return int(steps + settings.kernel // 2)

    def _output_reach(self) -> int:
        """Steps of the last stage, on either side, that reach one output sample."""
        return int(self.settings.kernel // 2)

    def call(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        """Map normalised `[batch, frames, bands]` to float32 `audio` `[batch, frames * hop]`."""
        return {"audio": tf.squeeze(self._signals(mel), -1)}

    def infer(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"audio": self(self.normalize_mel(mel))["audio"]}

    def _signals(self, mel: tf.Tensor) -> tf.Tensor:
        values = self.first(mel)
        for stage in self.stages:
            values = stage(values)
        values = self.last(rectify(values, self.settings.activation, self.settings.slope))
        return tf.tanh(values) if self.settings.bounded else values


class MultiBandMelGAN(MelGAN):
    """The generator of Multi-band MelGAN (arXiv 2005.05106)."""

    architecture = "mb-melgan"
    settings_class = MultiBandMelGANSettings

    def __init__(self, settings: MultiBandMelGANSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, settings.subbands, **kwargs)
        self.pqmf = Pqmf(settings.subbands, settings.pqmf)

    def _output_reach(self) -> int:
        return super()._output_reach() + self.pqmf.reach

    def call(self, mel: tf.Tensor) -> dict[str, tf.Tensor]:
        """Give `audio`, and the `subbands` `[batch, steps, subbands]` that it was joined from."""
        subbands = self._signals(mel)
        return {"audio": self.pqmf.join(subbands), "subbands": subbands}
