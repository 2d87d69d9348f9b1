"""Learns which frames belong to which token, from text and audio alone."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Speakers, SpeakerTerm, Table
from tensorflow_tts.layers.monotonic import align, rank_score

# Neighbouring frames overlap and are far from independent, so their evidence is discounted.
_EVIDENCE = 0.3
# Context starts out weak, or a token could learn its neighbour's sound and shift the path.
_CONTEXT = 0.5
# Without a bound, digital silence would drive a variance to zero.
_MAX_LOG_SCALE = 1.5


@dataclass(frozen=True)
class AlignerSettings:
    """The width of the aligner's network, and the number of cepstra that it models."""

    channels: int = 128
    cepstra: int = 20

    def __post_init__(self) -> None:
        require_positive(self, "channels", "cepstra")


class AlignerOutput(NamedTuple):
    """The alignment of a batch.

    Attributes:
        durations: Int32 `[batch, tokens]`.
        loss: `[batch]`, with the gradient of the negative log-likelihood summed over all paths.
        score: `[batch]`, from 0 when frames fit their own token no better than the clip's other
            tokens, to 1 when they always fit it best.
    """

    durations: tf.Tensor
    loss: tf.Tensor
    score: tf.Tensor


class Aligner(Layer):
    """A hidden Markov model with one Gaussian over cepstra for each token in its context.

    It has to explain every frame, so it has no blank and no trivial solution. All tokens start
    out equal, which spreads the first posterior along the diagonal without an added prior.
    """

    def __init__(
        self, settings: AlignerSettings, symbols: int, speakers: Speakers, bands: int, **kwargs: Any
    ) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.basis = _cepstral_basis(bands, min(settings.cepstra, bands))
        width, outputs = settings.channels, 2 * self.basis.shape[1]
        self.symbols = Table("symbols", symbols, width, dtype="float32")
        self.speaker = SpeakerTerm(speakers, width, dtype="float32")
        self.context = Conv(width, width, 3, dtype="float32")
        self.head = Conv(width, outputs, initializer="zeros", dtype="float32")

    def call(
        self,
        ids: tf.Tensor,
        token_lengths: tf.Tensor,
        speaker: tf.Tensor,
        mel: tf.Tensor,
        mel_lengths: tf.Tensor,
    ) -> AlignerOutput:
        """Align int32 `[batch, tokens]` ids with normalised `[batch, frames, bands]` mels."""
        valid = tf.sequence_mask(token_lengths, tf.shape(ids)[1])
        hidden = clear_padding(self.speaker(self.symbols(ids), speaker), valid)
        hidden += _CONTEXT * tf.nn.relu(self.context(hidden))
        mean, spread = tf.split(self.head(hidden), 2, -1)
        log_scale = _MAX_LOG_SCALE * tf.tanh(spread / (4 * _MAX_LOG_SCALE))
        scores = gaussian_log_density(tf.matmul(mel, self.basis), mean, log_scale)

        posterior, durations = align(_EVIDENCE * scores, token_lengths, mel_lengths)
        frames = tf.cast(mel_lengths, tf.float32)
        own = tf.reduce_sum(posterior * scores, 1)
        loss = -tf.reduce_sum(own, 1) / (frames * self.basis.shape[1])
        return AlignerOutput(durations, loss, rank_score(scores, own, valid, mel_lengths))


def _cepstral_basis(bands: int, cepstra: int) -> np.ndarray:
    """Cosines that turn normalised speech mels into roughly white coefficients."""
    order = np.arange(cepstra)
    cosines = np.cos(np.pi * np.outer(np.arange(bands) + 0.5, order) / bands)
    return (cosines * 1.6 * (1 + order) ** 0.8 / bands).astype(np.float32)


def gaussian_log_density(points: tf.Tensor, mean: tf.Tensor, log_scale: tf.Tensor) -> tf.Tensor:
    """Return `[batch, tokens, frames]` diagonal Gaussian log-densities, less a constant."""
    precision = tf.exp(-2 * log_scale)
    weights = tf.concat([-0.5 * precision, mean * precision], -1)
    offset = tf.reduce_sum(0.5 * tf.square(mean) * precision + log_scale, -1, keepdims=True)
    return tf.matmul(weights, tf.concat([tf.square(points), points], -1), transpose_b=True) - offset
