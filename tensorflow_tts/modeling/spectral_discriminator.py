"""Discriminators on spectrograms, which cost a fraction of those on waveforms."""

from dataclasses import dataclass
from types import MappingProxyType

import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.activations import leaky_relu
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.losses.spectral import Resolution, magnitudes
from tensorflow_tts.modeling.discriminators import DiscriminatorOutputs

_SLOPE = 0.2


@dataclass(frozen=True)
class SpectralSettings:
    """One network for each STFT resolution, which scores strips of `strip` frequency bins."""

    resolutions: tuple[Resolution, ...] = ((1024, 256, 1024), (512, 128, 384))
    strip: int = 32
    channels: int = 64

    def __post_init__(self) -> None:
        require_positive(self, "strip", "channels")
        require(
            all(size // 2 >= self.strip for size, _, _ in self.resolutions),
            f"strip ({self.strip}) must be at most half of each resolution's FFT size.",
        )


@dataclass(frozen=True)
class MelDiscriminatorSettings:
    """A discriminator on an acoustic model's mels (compare GANSpeech, arXiv 2106.15153).

    Attributes:
        strips: For each sub-network, the number of strips into which it cuts the bands.
        frames: The length of the random segment that it takes from each clip.
    """

    strips: tuple[int, ...] = (1, 4)
    channels: int = 96
    frames: int = 96

    def __post_init__(self) -> None:
        require_positive(self, "strips", "channels", "frames")
        require(bool(self.strips), "strips is empty. List at least one number, as in [1, 4].")


class StripDiscriminator(Layer):
    """Convolves over time. All strips share the weights, and each has a bias of its own."""

    stored_names = MappingProxyType({"score_head": "verdict"})

    def __init__(self, strips: int, strip: int, channels: int) -> None:
        super().__init__()
        self.strip = strip
        self.places = self.weight("places", (strips, 1, channels), "zeros")
        self.convs = [
            Conv(inputs, channels, 3, stride=stride, initializer="he_normal")
            for inputs, stride in ((2 * strip, 1), (channels, 2), (channels, 1))
        ]
        self.score_head = Conv(channels, 1, dtype="float32")

    def call(self, logs: tf.Tensor) -> list[tf.Tensor]:
        """Return every layer's output for a `[batch, frames, bins]` log spectrogram."""
        batch, strips = tf.shape(logs)[0], self.places.shape[0]
        logs = tf.reshape(logs[..., : strips * self.strip], [batch, -1, strips, self.strip])
        logs = tf.reshape(tf.transpose(logs, [0, 2, 1, 3]), [batch * strips, -1, self.strip])
        # Texture is what gives generated speech away, and loudness would drown it.
        values = tf.concat([logs / 4, logs - tf.reduce_mean(logs, -1, keepdims=True)], -1)
        outputs: list[tf.Tensor] = []
        for conv in self.convs:
            values = conv(values)
            if not outputs:
                values += self.cast(tf.tile(self.places, [batch, 1, 1]))
            values = leaky_relu(values, _SLOPE)
            outputs.append(values)
        outputs.append(self.score_head(values))
        return [tf.reshape(output, [batch, -1, output.shape[-1]]) for output in outputs]


class SpectralDiscriminator(Layer):
    """Scores the log spectrograms of a waveform at several resolutions."""

    def __init__(self, settings: SpectralSettings) -> None:
        super().__init__()
        self.settings = settings
        self.views = [
            StripDiscriminator(size // 2 // settings.strip, settings.strip, settings.channels)
            for size, _, _ in settings.resolutions
        ]

    def call(self, audio: tf.Tensor) -> DiscriminatorOutputs:
        """Return each sub-network's layer outputs for `[batch, samples]`."""
        pairs = zip(self.views, self.settings.resolutions, strict=True)
        return [view(tf.math.log(magnitudes(audio, resolution))) for view, resolution in pairs]


class MelDiscriminator(Layer):
    """Scores normalised mels, both whole and in strips of bands."""

    def __init__(self, settings: MelDiscriminatorSettings, bands: int) -> None:
        super().__init__()
        require(
            max(settings.strips) <= bands,
            f"discriminator.strips cannot cut {bands} bands into {max(settings.strips)} strips.",
        )
        self.views = [StripDiscriminator(n, bands // n, settings.channels) for n in settings.strips]

    def call(self, mel: tf.Tensor) -> DiscriminatorOutputs:
        """Return each sub-network's layer outputs for `[batch, frames, bands]`."""
        # Normalising divided the logarithms by about two.
        return [view(2 * mel) for view in self.views]
