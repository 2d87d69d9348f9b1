"""The trainer for Glow-TTS."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.layers.durations import frame_owners
from tensorflow_tts.layers.monotonic import rank_score, search
from tensorflow_tts.losses.masked import masked_deviance, masked_l2
from tensorflow_tts.models.glow_tts.flow import SQUEEZE
from tensorflow_tts.models.glow_tts.model import GlowTTS, GlowTTSSettings
from tensorflow_tts.trainers.acoustic import AcousticTrainer, Forced
from tensorflow_tts.trainers.base import Batch
from tensorflow_tts.trainers.settings import LossWeights, RunSettings


@dataclass(frozen=True)
class GlowTTSLoss(LossWeights):
    """`mel` is the negative log-likelihood of one mel value, which can fall below zero."""

    mel: float = 1.0
    duration: float = 1.0


@dataclass(frozen=True)
class GlowTTSRun(RunSettings):
    model: GlowTTSSettings = GlowTTSSettings()
    loss: GlowTTSLoss = GlowTTSLoss()


class _Aligned(NamedTuple):
    means: tf.Tensor
    durations: tf.Tensor
    losses: dict[str, tf.Tensor]


class GlowTTSTrainer(AcousticTrainer[GlowTTS, GlowTTSRun]):
    """Maximises the mel's likelihood along the path that monotonic alignment search finds."""

    settings_class = GlowTTSRun
    arrays = ("ids", "mel")
    first_check = 1000

    def initialize(self, batches: Batches, fine_tuning: bool) -> None:
        if not fine_tuning:
            batch = Batch(**batches.largest().arrays)
            self.model.flow(*_pad_for_squeeze(batch), batch.speaker, fit=True)

    def compute_losses(self, batch: Batch, training: bool, phase: Any) -> dict[str, tf.Tensor]:
        return self._align(batch, training).losses

    def teacher_forced(self, batch: Batch) -> Forced:
        means, durations, losses = self._align(batch, False)
        frames, seed = tf.shape(batch.mel)[1], tf.zeros_like(batch.mel_lengths)
        temperature = tf.fill(tf.shape(seed), self.settings.model.temperature)
        mel = self.model.sample(means, durations, batch.speaker, temperature, seed)
        mel = tf.pad(mel, [[0, 0], [0, frames - tf.shape(mel)[1]], [0, 0]])
        return Forced(mel, frame_owners(durations, frames), losses["alignment_score"])

    def _align(self, batch: Batch, training: bool) -> _Aligned:
        mel, lengths = _pad_for_squeeze(batch)
        means, log_durations = self.model(batch.ids, batch.speaker, training=training)
        latent, log_determinant = self.model.flow(mel, lengths, batch.speaker, training=training)
        frames, tokens = tf.sequence_mask(lengths, tf.shape(mel)[1]), tf.not_equal(batch.ids, 0)

        # Log-likelihoods, up to a constant. An odd last frame scores 0 under every token.
        scores = tf.matmul(means, latent, transpose_b=True)
        scores -= tf.reduce_sum(tf.square(means), -1, keepdims=True) / 2
        scores = tf.stop_gradient(tf.where(frames[:, None], scores, 0.0))
        durations = search(scores, batch.token_lengths, batch.mel_lengths)
        owners = frame_owners(durations, tf.shape(mel)[1])
        own = tf.reduce_sum(scores * tf.transpose(owners, [0, 2, 1]), 1)

        prior_loss = (
            masked_l2(latent, tf.matmul(owners, means), frames) + math.log(2 * math.pi)
        ) / 2
        values = tf.cast(lengths * mel.shape[-1], tf.float32)
        wanted = tf.math.log1p(tf.cast(durations, tf.float32))
        losses = {
            "mel": prior_loss - log_determinant / values,
            "duration": masked_deviance(log_durations, wanted, tokens),
            "alignment_score": rank_score(scores, own, tokens, lengths),
        }
        return _Aligned(means, durations, losses)


def _pad_for_squeeze(batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the mels padded up to whole steps of the flow, and their lengths rounded down."""
    mel = tf.pad(batch.mel, [[0, 0], [0, -tf.shape(batch.mel)[1] % SQUEEZE], [0, 0]])
    return mel, batch.mel_lengths // SQUEEZE * SQUEEZE
