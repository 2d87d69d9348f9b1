"""The parts of VITS that only training runs, and that Piper's files therefore lack."""

import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import left_padding
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.losses.spectral import magnitudes
from tensorflow_tts.models.vits.durations import DurationPosterior, DurationSettings
from tensorflow_tts.models.vits.flow import WaveNet, WaveNetSettings

# About the mean and the spread of speech's log magnitudes.
_MEAN, _SPREAD = -3.0, 2.5


class Posterior(Layer):
    """The posterior encoder, from a spectrogram to latent frames, and the durations' posterior."""

    def __init__(
        self,
        settings: WaveNetSettings,
        durations: DurationSettings,
        features: Features,
        channels: int,
        speaker_channels: int,
    ) -> None:
        super().__init__()
        self.features = features
        self.encoder = WaveNet(settings, features.fft_size // 2 + 1, 2 * channels, speaker_channels)
        self.durations = DurationPosterior(durations)

    def spectrogram(self, audio: tf.Tensor) -> tf.Tensor:
        """Map `[batch, frames * hop]` to the encoder's `[batch, frames, bins]` input."""
        size, hop, window = self.features.fft_size, self.features.hop, self.features.window
        left = left_padding(self.features) - (size - window) // 2
        padded = tf.pad(audio, [[0, 0], [left, max(window - hop - left, 0)]])
        logs = tf.math.log(magnitudes(padded, (size, hop, window)))
        return (logs[:, : tf.shape(audio)[1] // hop] - _MEAN) / _SPREAD

    def call(
        self, spectrogram: tf.Tensor, valid: tf.Tensor | None, speaker: tf.Tensor | None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the mean and the log deviation of the latent, each `[batch, frames, channels]`."""
        mean, log_scale = tf.split(self.encoder(spectrogram, valid, speaker), 2, -1)
        return mean, log_scale
