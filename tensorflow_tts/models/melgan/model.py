"""The MelGAN and Multi-band MelGAN generators."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, Padding
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.modeling.upsampling import (
    UpsamplingGenerator,
    UpsamplingSettings,
    UpsamplingStage,
)
from tensorflow_tts.models.melgan.pqmf import Pqmf, PqmfSettings


@dataclass(frozen=True)
class MelGANSettings(UpsamplingSettings):
    """Each stage has `stacks` residual stacks. Stack j has the dilation `stack_kernel ** j`."""

    stacks: int = 3
    stack_kernel: int = 3
    stack_padding: Padding = "reflect"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "stacks", "stack_kernel")


@dataclass(frozen=True)
class MultiBandMelGANSettings(MelGANSettings):
    """A generator of `subbands` signals at a lower rate, which a PQMF filter bank joins."""

    channels: int = 384
    scales: tuple[int, ...] = (8, 4, 2)
    stacks: int = 4
    subbands: int = 4
    pqmf: PqmfSettings = PqmfSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.subbands > 1, f"subbands must be 2 or more, not {self.subbands}.")


class ResidualStack(Layer):
    """MelGAN's residual stack: a dilated convolution in parallel with a learned shortcut."""

    def __init__(self, settings: MelGANSettings, channels: int, dilation: int) -> None:
        super().__init__()
        self.activate = settings.activate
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
        # Shortcuts start as the identity, since a dozen random ones in a row train slowly.
        self.shortcut = Conv(channels, channels, initializer=_identity, **options)

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape."""
        branch = self.dilated(self.activate(values))
        return self.shortcut(values) + self.mix(self.activate(branch))


def _identity(shape: tuple[int, ...], dtype: str) -> tf.Tensor:
    return tf.constant(np.eye(shape[-1])[None], dtype)


class MelGANStage(UpsamplingStage):
    """Upsamples, and applies the residual stacks in turn."""

    def __init__(self, settings: MelGANSettings, index: int) -> None:
        super().__init__(settings, index)
        dilations = (settings.stack_kernel**stack for stack in range(settings.stacks))
        self.stacks = [ResidualStack(settings, self.channels, each) for each in dilations]

    def call(self, values: tf.Tensor) -> tf.Tensor:
        values = self.upsample(self.settings.activate(values))
        for stack in self.stacks:
            values = stack(values)
        return values


class MelGAN(UpsamplingGenerator):
    """The generator of MelGAN (arXiv 1910.06711)."""

    architecture = "melgan"
    settings_class: ClassVar[type] = MelGANSettings
    stage = MelGANStage

    @property
    def context_frames(self) -> int:
        settings = self.settings
        dilations = sum(settings.stack_kernel**index for index in range(settings.stacks))
        steps = self._output_reach()
        for scale in reversed(settings.scales):
            steps = math.ceil((steps + dilations * (settings.stack_kernel // 2)) / scale + 0.5)
        return int(steps + settings.kernel // 2)

    def _output_reach(self) -> int:
        """Return how many steps of the last stage, on either side, affect one output sample."""
        return int(self.settings.kernel // 2)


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
        """Return `audio`, and the `[batch, steps, subbands]` signals that were joined into it."""
        subbands = self._signals(mel)
        return {"audio": self.pqmf.join(subbands), "subbands": subbands}
