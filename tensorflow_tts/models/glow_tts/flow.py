"""Glow-TTS's normalising flow: an invertible map between mel frames and latent frames."""

from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Speakers, SpeakerTerm
from tensorflow_tts.layers.randomness import dropout

# The frames that are folded into one step of the flow.
SQUEEZE = 2
_GROUP = 4
# Without this bound, a scale would grow without limit on digital silence.
_MAX_LOG_SCALE = 2.0


@dataclass(frozen=True)
class FlowSettings:
    """A flow of `blocks`, each with a network of `layers` gated convolutions."""

    blocks: int = 12
    layers: int = 4
    channels: int = 192
    kernel: int = 5
    dropout: float = 0.05

    def __post_init__(self) -> None:
        require_positive(self, "blocks", "layers", "channels", "kernel")
        require_fraction(self, "dropout")


class ActNorm(Layer):
    """Activation normalisation: a scale and a shift for each channel."""

    def __init__(self, channels: int) -> None:
        super().__init__(dtype="float32")
        self.log_scale = self.weight("log_scale", (channels,), "zeros")
        self.shift = self.weight("shift", (channels,), "zeros")

    def fit(self, values: tf.Tensor, valid: tf.Tensor) -> None:
        """Initialise from data, so that these values come out with mean 0 and variance 1."""
        mean, variance = tf.nn.moments(tf.boolean_mask(values, valid), [0])
        log_scale = -0.5 * tf.math.log(tf.maximum(variance, 1e-4))
        self.log_scale.assign(log_scale)
        self.shift.assign(-mean * tf.exp(log_scale))

    def call(self, values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the result, and the log-determinant of one step."""
        return values * tf.exp(self.log_scale) + self.shift, tf.reduce_sum(self.log_scale)

    def inverse(self, values: tf.Tensor) -> tf.Tensor:
        return (values - self.shift) * tf.exp(-self.log_scale)


class GroupMixing(Layer):
    """The invertible 1x1 convolution: one 4 by 4 matrix mixes two channels from each half.

    It is stored as a fixed rotation times triangular factors, so it cannot become singular, and
    its inverse needs only the matrix products that TFLite has.
    """

    def __init__(self, channels: int) -> None:
        super().__init__(dtype="float32")
        self.triangles = self.weight("triangles", (_GROUP, _GROUP), "zeros")
        self.log_scale = self.weight("log_scale", (_GROUP,), "zeros")
        self.rotation = np.kron([[1, 1], [1, -1]], [[1, 1], [-1, 1]]).astype(np.float32) / 2
        half, within = np.divmod(np.arange(channels), channels // 2)
        # With an odd number in each half, the last of each is in no group and passes through.
        grouped = within < channels // _GROUP * 2
        self.groups = channels // _GROUP
        self.places = np.eye(_GROUP, dtype=np.float32)[2 * half + within % 2] * grouped[:, None]
        self.together = np.equal.outer(within // 2, within // 2).astype(np.float32)
        self.alone = np.diag(~grouped).astype(np.float32)

    def call(self, values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the result, and the log-determinant of one step."""
        (lower, upper), one = self._triangles(), tf.eye(_GROUP)
        matrix = tf.matmul(self.rotation, one + lower) * tf.exp(self.log_scale) @ (one + upper)
        return self._apply(values, matrix), self.groups * tf.reduce_sum(self.log_scale)

    def inverse(self, values: tf.Tensor) -> tf.Tensor:
        one = tf.eye(_GROUP)
        # The fourth power of a strict triangle is zero, which ends the series.
        lower, upper = ((one - each) @ (one + each @ each) for each in self._triangles())
        return self._apply(values, upper * tf.exp(-self.log_scale) @ lower @ self.rotation.T)

    def _triangles(self) -> tuple[tf.Tensor, tf.Tensor]:
        below = np.tri(_GROUP, k=-1, dtype=np.float32)
        return self.triangles * below, self.triangles * below.T

    def _apply(self, values: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
        spread = tf.matmul(self.places, matrix) @ self.places.T * self.together + self.alone
        return tf.matmul(values, spread)


class Coupling(Layer):
    """An affine coupling layer: half of the channels predict a scale and shift for the rest."""

    def __init__(self, settings: FlowSettings, half: int, speakers: Speakers) -> None:
        super().__init__()
        self.rate, width = settings.dropout, settings.channels
        self.first = Conv(half, width)
        self.speaker = SpeakerTerm(speakers, width)
        self.gates = [Conv(width, 2 * width, settings.kernel) for _ in range(settings.layers)]
        quiet = keras.initializers.VarianceScaling(0.5)
        self.residuals = [Conv(width, width, initializer=quiet) for _ in self.gates]
        self.head = Conv(width, 2 * half, initializer="zeros", dtype="float32")

    def call(
        self, values: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the result, and the `[batch, time]` log-determinants."""
        kept, changed = tf.split(values, 2, -1)
        shift, log_scale = self._network(kept, valid, speaker, training)
        changed = changed * tf.exp(log_scale) + shift
        return tf.concat([kept, changed], -1), tf.reduce_sum(log_scale, -1)

    def inverse(self, values: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor) -> tf.Tensor:
        kept, changed = tf.split(values, 2, -1)
        shift, log_scale = self._network(kept, valid, speaker, False)
        return tf.concat([kept, (changed - shift) * tf.exp(-log_scale)], -1)

    def _network(
        self, values: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor, training: bool
    ) -> tuple[tf.Tensor, tf.Tensor]:
        hidden = self.speaker(self.first(values), speaker)
        for gate, residual in zip(self.gates, self.residuals, strict=True):
            signal, gate = tf.split(gate(clear_padding(hidden, valid)), 2, -1)
            hidden += residual(dropout(tf.tanh(signal) * tf.sigmoid(gate), self.rate, training))
        shift, spread = tf.split(self.head(hidden), 2, -1)
        return shift, _MAX_LOG_SCALE * tf.tanh(spread / _MAX_LOG_SCALE)


class Flow(Layer):
    """Glow-TTS's decoder. Frames and lengths must be multiples of `SQUEEZE`."""

    def __init__(
        self, settings: FlowSettings, bands: int, speakers: Speakers, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.bands, channels = bands, SQUEEZE * bands
        self.norms = [ActNorm(channels) for _ in range(settings.blocks)]
        self.mixings = [GroupMixing(channels) for _ in self.norms]
        self.couplings = [Coupling(settings, channels // 2, speakers) for _ in self.norms]

    def call(
        self,
        mel: tf.Tensor,
        lengths: tf.Tensor,
        speaker: tf.Tensor,
        *,
        fit: bool = False,
        training: bool = False,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Map `[batch, frames, bands]` to latent frames and the `[batch]` log-determinants.

        With `fit`, each activation norm is first set to standardise what reaches it.
        """
        values, valid = self._squeeze(mel, lengths)
        total = tf.zeros_like(valid, tf.float32)
        for norm, mixing, coupling in zip(self.norms, self.mixings, self.couplings, strict=True):
            if fit:
                norm.fit(values, valid)
            values, scaled = norm(values)
            values, mixed = mixing(values)
            values, coupled = coupling(values, valid, speaker, training=training)
            total += scaled + mixed + coupled
        return self._unsqueeze(values, valid), tf.reduce_sum(tf.where(valid, total, 0.0), 1)

    def inverse(self, latent: tf.Tensor, lengths: tf.Tensor, speaker: tf.Tensor) -> tf.Tensor:
        """Map latent frames back to mel frames, zero on padding."""
        values, valid = self._squeeze(latent, lengths)
        blocks = list(zip(self.norms, self.mixings, self.couplings, strict=True))
        for norm, mixing, coupling in reversed(blocks):
            values = norm.inverse(mixing.inverse(coupling.inverse(values, valid, speaker)))
        return self._unsqueeze(values, valid)

    def _squeeze(self, frames: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        values = tf.reshape(frames, [tf.shape(frames)[0], -1, SQUEEZE * self.bands])
        return values, tf.sequence_mask(lengths // SQUEEZE, tf.shape(values)[1])

    def _unsqueeze(self, values: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        return tf.reshape(clear_padding(values, valid), [tf.shape(values)[0], -1, self.bands])
