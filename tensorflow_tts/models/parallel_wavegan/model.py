"""The Parallel WaveGAN generator."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.settings import require, require_fraction, require_positive
from tensorflow_tts.layers.activations import Rectifier, rectify
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv, pad_time
from tensorflow_tts.layers.fixed_window import clear_past_end
from tensorflow_tts.layers.randomness import dropout, next_seed
from tensorflow_tts.modeling.base import DataSpec, Vocoder, require_hop


@dataclass(frozen=True)
class ConditioningSettings:
    """The network that upsamples mel frames to the sample rate.

    Attributes:
        context: Frames on either side that the first convolution sees.
        scales: How much each stage upsamples.
        interpolation: How a stage fills in steps, before its learned filter.
        band_kernel: How many neighbouring channels that filter spans.
        activation: The function that follows each filter.
        slope: The negative slope of `leaky_relu` or `elu`.
    """

    channels: int = 80
    context: int = 2
    scales: tuple[int, ...] = (4, 4, 4, 4)
    interpolation: Literal["nearest", "linear"] = "nearest"
    band_kernel: int = 1
    activation: Rectifier = "identity"
    slope: float = 0.2

    def __post_init__(self) -> None:
        require_positive(self, "channels", "scales", "band_kernel")
        require_positive(self, "context", "slope", or_zero=True)


@dataclass(frozen=True)
class ParallelWaveGANSettings:
    """The generator.

    Attributes:
        stacks: The number of dilation cycles. The dilation doubles with each layer of a cycle.
        channels: Width of the residual path.
        gate_channels: Width of a block's filter and gate together.
        bias: Whether convolutions have a bias. The first and last always do.
    """

    layers: int = 30
    stacks: int = 3
    kernel: int = 3
    channels: int = 64
    gate_channels: int = 128
    skip_channels: int = 64
    conditioning: ConditioningSettings = ConditioningSettings()
    dropout: float = 0.0
    bias: bool = True
    weight_norm: bool = False

    def __post_init__(self) -> None:
        require_positive(self, "layers", "stacks", "kernel")
        require_positive(self, "channels", "gate_channels", "skip_channels")
        require_fraction(self, "dropout")
        require(
            self.layers % self.stacks == 0,
            f"layers ({self.layers}) must be a multiple of stacks ({self.stacks}).",
        )
        require(
            self.gate_channels % 2 == 0,
            f"gate_channels is split in two, so it must be even, not {self.gate_channels}.",
        )

    @property
    def dilations(self) -> list[int]:
        """The dilation of each block."""
        return [2**index for index in range(self.layers // self.stacks)] * self.stacks


class ConditioningStage(Layer):
    """Upsamples, then smooths every channel with one filter `[2 * scale + 1, band_kernel]`."""

    def __init__(self, settings: ConditioningSettings, scale: int) -> None:
        super().__init__(dtype="float32")
        self.scale, self.linear = scale, settings.interpolation == "linear"
        shape = (2 * scale + 1, settings.band_kernel)
        self.kernel = self.weight("kernel", shape, np.full(shape, 1 / math.prod(shape), np.float32))

    def call(self, values: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to float32 `[batch, time * scale, channels]`."""
        (width, bands), channels = self.kernel.shape, values.shape[-1]
        image = tf.expand_dims(clear_past_end(self._interpolate(self.cast(values))), 1)
        if bands > 1:
            image = tf.pad(image, [[0, 0], [0, 0], [0, 0], [(bands - 1) // 2, bands // 2]])
        # Depthwise convolutions are much faster than a 2-D convolution of one channel.
        sums = []
        for band, taps in enumerate(tf.unstack(self.cast(self.kernel), axis=1)):
            kernel = tf.tile(tf.reshape(taps, [1, width, 1, 1]), [1, 1, channels, 1])
            shifted = image[..., band : band + channels] if bands > 1 else image
            sums.append(tf.nn.depthwise_conv2d(shifted, kernel, [1] * 4, "SAME"))
        return tf.squeeze(tf.add_n(sums), 1)

    def _interpolate(self, values: tf.Tensor) -> tf.Tensor:
        phases = [values] * self.scale
        if self.linear:
            edged = pad_time(values, 1, 1, "symmetric")
            before, after = edged[:, :-2] - values, edged[:, 2:] - values
            offsets = ((phase + 0.5) / self.scale - 0.5 for phase in range(self.scale))
            phases = [values + abs(each) * (before if each < 0 else after) for each in offsets]
        return tf.reshape(tf.concat(phases, -1), [tf.shape(values)[0], -1, values.shape[-1]])


class Conditioning(Layer):
    """Upsamples the mel to one conditioning vector for each audio sample."""

    def __init__(self, settings: ConditioningSettings, bands: int, weight_norm: bool) -> None:
        super().__init__()
        self.activation, self.slope = settings.activation, settings.slope
        width = 2 * settings.context + 1
        self.first = Conv(bands, settings.channels, width, bias=False, weight_norm=weight_norm)
        self.stages = [ConditioningStage(settings, scale) for scale in settings.scales]

    def call(self, mel: tf.Tensor) -> tf.Tensor:
        """Map `[batch, frames, bands]` to `[batch, samples, channels]`."""
        values = self.first(mel)
        for stage in self.stages:
            values = rectify(stage(values), self.activation, self.slope)
        return self.cast(values)


class GatedBlock(Layer):
    """A WaveNet layer. The last one has no `residual`, since only its skip output is used."""

    def __init__(self, settings: ParallelWaveGANSettings, dilation: int, last: bool) -> None:
        super().__init__()
        self.rate, channels, gates = settings.dropout, settings.channels, settings.gate_channels
        normed = settings.weight_norm
        options: dict[str, Any] = {"bias": settings.bias, "weight_norm": normed}
        self.dilated = Conv(channels, gates, settings.kernel, dilation=dilation, **options)
        self.condition = Conv(settings.conditioning.channels, gates, bias=False, weight_norm=normed)
        options["initializer"] = "he_normal"
        self.residual = None if last else Conv(gates // 2, channels, **options)
        self.skip = Conv(gates // 2, settings.skip_channels, **options)

    def call(
        self, values: tf.Tensor, conditions: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the next `[batch, samples, channels]`, and this block's skip output."""
        mixed = self.dilated(dropout(values, self.rate, training)) + self.condition(conditions)
        signal, gate = tf.split(mixed, 2, -1)
        gated = tf.tanh(signal) * tf.sigmoid(gate)
        if self.residual is not None:
            values = (values + self.residual(gated)) * math.sqrt(0.5)
        return values, self.skip(gated)


class ParallelWaveGAN(Vocoder):
    """The generator of Parallel WaveGAN (arXiv 1910.11480), which shapes noise into speech.

    `noise` is standard normal, `[batch, frames, hop]` or `[batch, frames * hop]`. Where it is
    left out, training draws it from the step's seed, and anything else takes one fixed draw.
    """

    architecture = "parallel-wavegan"
    settings_class = ParallelWaveGANSettings

    def __init__(self, settings: ParallelWaveGANSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        require_hop("model.conditioning.scales", settings.conditioning.scales, spec.features.hop)
        normed, skips = settings.weight_norm, settings.skip_channels
        self.first = Conv(1, settings.channels, weight_norm=normed, initializer="lecun_normal")
        self.conditioning = Conditioning(settings.conditioning, spec.features.bands, normed)
        self.blocks = [
            GatedBlock(settings, dilation, last=index == settings.layers - 1)
            for index, dilation in enumerate(settings.dilations)
        ]
        self.mix = Conv(
            skips, skips, bias=settings.bias, weight_norm=normed, initializer="he_normal"
        )
        # Audio needs more precision than 16-bit floats have, so this layer is float32.
        self.last = Conv(
            skips, 1, weight_norm=normed, initializer=VarianceScaling(1e-2), dtype="float32"
        )

    @property
    def context_frames(self) -> int:
        settings, conditioning = self.settings, self.settings.conditioning
        steps = settings.kernel // 2 * sum(settings.dilations)
        for scale in reversed(conditioning.scales):
            steps = math.ceil(
                steps / scale + (1.5 if conditioning.interpolation == "linear" else 1)
            )
        return int(steps + conditioning.context)

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        # A row for each frame, so that noise is cut into chunks just as the frames are.
        noise = tf.TensorSpec([1, None, self.spec.features.hop], tf.float32, "noise")
        return {**super().input_specs(), "noise": noise}

    def call(
        self, mel: tf.Tensor, noise: tf.Tensor | None = None, training: bool = False
    ) -> dict[str, tf.Tensor]:
        """Map normalised `[batch, frames, bands]` to float32 `audio` `[batch, frames * hop]`."""
        batch = tf.shape(mel)[0]
        if noise is None:
            shape = [batch, tf.shape(mel)[1] * self.spec.features.hop]
            noise = tf.random.stateless_normal(shape, next_seed() if training else (0, 0))
        values, conditions = self.first(tf.reshape(noise, [batch, -1, 1])), self.conditioning(mel)
        total = None
        for block in self.blocks:
            values, skip = block(values, conditions, training=training)
            total = skip if total is None else total + skip
        values = self.mix(tf.nn.relu(total) * math.sqrt(1 / len(self.blocks)))
        return {"audio": tf.squeeze(tf.tanh(self.last(tf.nn.relu(values))), -1)}

    def infer(self, mel: tf.Tensor, noise: tf.Tensor | None = None) -> dict[str, tf.Tensor]:
        return self(self.normalize_mel(mel), noise)
