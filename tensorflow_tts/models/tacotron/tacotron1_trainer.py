"""The trainer for the first Tacotron."""

from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import analysis_window, left_padding
from tensorflow_tts.losses.masked import masked_mean
from tensorflow_tts.models.tacotron.auxiliary_losses import Attempt
from tensorflow_tts.models.tacotron.tacotron1 import TacotronSettings
from tensorflow_tts.models.tacotron.trainer import AttendingLoss, AttendingRun, AttendingTrainer

# Near the noise of 16-bit audio. Differences below it would be learned, and never heard.
_FLOOR = 1e-4
# The bins below this carry most of the speech, and count twice.
_PRIORITY_HZ = 3000


@dataclass(frozen=True)
class TacotronLoss(AttendingLoss):
    linear: float = 0.5


@dataclass(frozen=True)
class TacotronRun(AttendingRun):
    model: TacotronSettings = TacotronSettings()
    loss: TacotronLoss = TacotronLoss()


class TacotronTrainer(AttendingTrainer):
    """Also fits the linear spectrogram. It is computed from the audio, which is half its size."""

    settings_class = TacotronRun
    arrays = ("ids", "mel", "audio")

    def postnet_losses(self, attempt: Attempt) -> dict[str, tf.Tensor]:
        features = self.dump.features
        errors = tf.abs(attempt.output["linear"] - log_magnitudes(attempt.batch.audio, features))
        low = errors[..., : _PRIORITY_HZ * features.fft_size // features.sample_rate + 1]
        return {
            "linear": (masked_mean(errors, attempt.valid) + masked_mean(low, attempt.valid)) / 2
        }


def log_magnitudes(audio: tf.Tensor, features: Features) -> tf.Tensor:
    """Map `[batch, frames * hop]` to `[batch, frames, bins]`, in step with the mel."""
    size, left = features.fft_size, left_padding(features)
    padded = tf.pad(audio, [[0, 0], [left, size - left]])
    frames = tf.signal.frame(padded, size, features.hop)[:, : tf.shape(audio)[1] // features.hop]
    spectra = tf.signal.rfft(frames * analysis_window(features), [size])
    power = tf.square(tf.math.real(spectra)) + tf.square(tf.math.imag(spectra))
    return tf.math.log(power + _FLOOR**2) / 2
