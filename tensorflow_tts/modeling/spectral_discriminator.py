"""A discriminator that looks at spectrograms, which costs a fraction of hearing waveforms."""

from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.losses.spectral import Resolution, magnitudes
from tensorflow_tts.modeling.discriminators import DiscriminatorOutputs

_SLOPE = 0.2


@dataclass(frozen=True)
class SpectralSettings:
    """One network for each resolution, which judges strips of `strip` frequency bins."""

    resolutions: tuple[Resolution, ...] = ((1024, 256, 1024), (512, 128, 384))
    strip: int = 32
    channels: int = 64

    def __post_init__(self) -> None:
        require_positive(self, "strip", "channels")
        require(
            all(size // 2 >= self.strip for size, _, _ in self.resolutions),
            f"strip ({self.strip}) must be at most half of each resolution's FFT size.",
        )


class StripDiscriminator(Layer):
    """Convolves over time. All strips share the weights, and each has a bias of its own."""

    def __init__(self, settings: SpectralSettings, resolution: Resolution) -> None:
        super().__init__()
        self.resolution, self.strip, width = resolution, settings.strip, settings.channels
        self.places = self.weight("places", (resolution[0] // 2 // self.strip, 1, width), "zeros")
        self.convs = [
            Conv(inputs, width, kernel, stride=stride, initializer="he_normal")
            for inputs, kernel, stride in ((2 * self.strip, 3, 1), (width, 3, 2), (width, 3, 1))
        ]
        self.verdict = Conv(width, 1, dtype="float32")

    def call(self, audio: tf.Tensor) -> list[tf.Tensor]:
        """Return every layer's output for `[batch, samples]`, one strip after another."""
        batch, strips = tf.shape(audio)[0], self.places.shape[0]
        logs = tf.math.log(magnitudes(audio, self.resolution)[..., : strips * self.strip])
        logs = tf.transpose(tf.reshape(logs, [batch, -1, strips, self.strip]), [0, 2, 1, 3])
        logs = tf.reshape(logs, [batch * strips, -1, self.strip])
        # Texture is what gives generated speech away, and loudness would drown it.
        values = tf.concat([logs / 4, logs - tf.reduce_mean(logs, -1, keepdims=True)], -1)
        outputs: list[tf.Tensor] = []
        for conv in self.convs:
            values = conv(values)
            if not outputs:
                values += self.cast(tf.tile(self.places, [batch, 1, 1]))
            values = tf.nn.leaky_relu(values, _SLOPE)
            outputs.append(values)
        outputs.append(self.verdict(values))
        return [tf.reshape(output, [batch, -1, output.shape[-1]]) for output in outputs]


class SpectralDiscriminator(Layer):
    """Judges log spectrograms at several resolutions."""

    def __init__(self, settings: SpectralSettings) -> None:
        super().__init__()
        self.views = [StripDiscriminator(settings, each) for each in settings.resolutions]

    def call(self, audio: tf.Tensor) -> DiscriminatorOutputs:
        """Judge `[batch, samples]`."""
        return [view(audio) for view in self.views]
