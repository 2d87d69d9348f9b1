"""Aids to training an autoregressive model. Each adds loss terms, and perhaps a network.

Those networks belong to the run, so no model folder or export holds them.
"""

import math
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.layers.aligner import Aligner
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.durations import frame_owners
from tensorflow_tts.losses.masked import masked_l1, masked_mean
from tensorflow_tts.losses.structural import differential_loss, ssim_loss
from tensorflow_tts.models.tacotron.attention_losses import (
    alignment_score,
    guided_attention_loss,
    step_count,
)
from tensorflow_tts.models.tacotron.decoder import Decoded, Decoder, DecoderSettings, Memory
from tensorflow_tts.optimizers.optimizer import OptimizerSettings
from tensorflow_tts.trainers.base import Batch, Part

Tensors = dict[str, tf.Tensor]

_MAX_LOG_BETA = 7.0
_HELPER_GUIDE_WIDTH = 0.2


@dataclass(frozen=True)
class Attempt:
    """The model's teacher-forced output on a batch, at a reduction factor."""

    batch: Batch
    output: dict[str, Any]
    reduction: int

    @property
    def valid(self) -> tf.Tensor:
        """The boolean `[batch, frames]` mask of real frames."""
        return tf.sequence_mask(self.batch.mel_lengths, tf.shape(self.batch.mel)[1])

    @property
    def steps(self) -> tf.Tensor:
        """The int32 `[batch]` numbers of real steps."""
        return step_count(self.batch.mel_lengths, self.reduction)


class Aid:
    """A source of loss terms, up to `last_step`."""

    last_step = math.inf

    def losses(self, attempt: Attempt) -> Tensors:
        """Return `[batch]` values by name."""
        raise NotImplementedError

    def parts(self) -> list[Part]:
        """Return the networks that it trains beside the model."""
        return []


@dataclass(frozen=True)
class GuidedAttention(Aid):
    """Draws attention to the diagonal."""

    width: float

    def losses(self, attempt: Attempt) -> Tensors:
        lengths = attempt.steps, attempt.batch.token_lengths
        loss = guided_attention_loss(attempt.output["alignments"], *lengths, self.width)
        return {"guided_attention": loss}


class AlignerGuide(Aid):
    """Teaches attention the alignment that FastSpeech's aligner finds in a hundred steps.

    The diagonal alone is content with attention that strides along at the right pace, and has not
    found which token makes which sound.
    """

    def __init__(self, aligner: Aligner, optimizer: OptimizerSettings, steps: int) -> None:
        self._aligner, self._optimizer, self.last_step = aligner, optimizer, steps - 1

    def parts(self) -> list[Part]:
        return [Part("aligner", self._aligner, self._optimizer, ("alignment",))]

    def losses(self, attempt: Attempt) -> Tensors:
        batch, attention = attempt.batch, attempt.output["alignments"]
        aligned = self._aligner(
            batch.ids, batch.token_lengths, batch.speaker, batch.mel, batch.mel_lengths
        )
        shape = tf.shape(attention)
        owners = frame_owners(aligned.durations, shape[1] * attempt.reduction)
        wanted = tf.reduce_mean(tf.reshape(owners, [shape[0], shape[1], -1, shape[2]]), 2)
        # Past the floor, a token that attention has ruled out would give an endless gradient.
        surprise = -tf.reduce_sum(wanted * tf.math.log(attention + 1e-4), -1)
        loss = masked_mean(surprise, tf.sequence_mask(attempt.steps, shape[1]))
        return {"alignment": aligned.loss, "aligner_guide": tf.nn.relu(aligned.score) * loss}


class StructuralSimilarity(Aid):
    """Asks for the local contrast of real mels."""

    def losses(self, attempt: Attempt) -> Tensors:
        return {"ssim": ssim_loss(attempt.output["mel"], attempt.batch.mel, attempt.valid)}


class SpectralDifference(Aid):
    """Asks for the sharp onsets of real mels."""

    def losses(self, attempt: Attempt) -> Tensors:
        loss = differential_loss(attempt.output["mel"], attempt.batch.mel, attempt.valid)
        return {"differential": loss}


class _SecondDecoder(Aid):
    """Another decoder on the model's memory, which the model is drawn to agree with.

    That pull is scaled by the second decoder's alignment score, so one that has only just begun,
    as in fine-tuning, does the model no harm.
    """

    name: str

    def __init__(
        self,
        settings: DecoderSettings,
        sizes: tuple[int, int, int],
        optimizer: OptimizerSettings,
    ) -> None:
        self.decoder, self._optimizer = Decoder(settings, *sizes), optimizer

    def parts(self) -> list[Part]:
        return [Part(self.name, self.decoder, self._optimizer, (self.name,))]

    def _fit(
        self, attempt: Attempt, values: tf.Tensor, mel: tf.Tensor, reduction: int
    ) -> tuple[Decoded, Tensors, tf.Tensor]:
        """Return the second decoder's output, its own loss, and how far it can be trusted."""
        memory = Memory(tf.stop_gradient(values), attempt.output["memory"].valid)
        decoded = self.decoder(memory, mel, reduction=reduction)
        lengths = step_count(attempt.batch.mel_lengths, reduction), attempt.batch.token_lengths
        loss = masked_l1(decoded.frames, mel, attempt.valid)
        loss += guided_attention_loss(decoded.alignments, *lengths, _HELPER_GUIDE_WIDTH)
        return decoded, {self.name: loss}, alignment_score(decoded.alignments, *lengths)


class DoubleDecoder(_SecondDecoder):
    """A coarse decoder aligns easily, and lends the model its attention."""

    name = "coarse_decoder"

    def losses(self, attempt: Attempt) -> Tensors:
        fine, reduction = attempt.output["alignments"], self.decoder.reduction
        values = attempt.output["memory"].values
        decoded, losses, trust = self._fit(attempt, values, attempt.batch.mel, reduction)
        nearest = tf.range(tf.shape(fine)[1]) * attempt.reduction // reduction
        coarse = tf.gather(tf.stop_gradient(decoded.alignments), nearest, axis=1)
        real = tf.sequence_mask(attempt.steps, tf.shape(fine)[1])
        distance = masked_mean(tf.reduce_sum(tf.abs(fine - coarse), -1), real)
        return losses | {"coarse_consistency": trust * distance}


class BackwardDecoder(_SecondDecoder):
    """A decoder that speaks from the end knows the future, and lends the model its frames."""

    name = "backward_decoder"

    def losses(self, attempt: Attempt) -> Tensors:
        batch = attempt.batch
        values = tf.reverse_sequence(attempt.output["memory"].values, batch.token_lengths, 1)
        mel = tf.reverse_sequence(batch.mel, batch.mel_lengths, 1)
        decoded, losses, trust = self._fit(attempt, values, mel, attempt.reduction)
        frames = tf.reverse_sequence(tf.stop_gradient(decoded.frames), batch.mel_lengths, 1)
        distance = masked_l1(attempt.output["coarse_mel"], frames, attempt.valid)
        return losses | {"backward_consistency": trust * distance}


@dataclass(frozen=True)
class CapacitySettings:
    """The nats that Capacitron's style may carry, and how the weight that holds it there moves."""

    nats: float = 50.0
    optimizer: OptimizerSettings = OptimizerSettings("sgd", 1e-3, clip_norm=None)

    def __post_init__(self) -> None:
        require_positive(self, "nats")


class _Multiplier(Layer):
    def __init__(self) -> None:
        super().__init__(dtype="float32")
        self.log_beta = self.weight("log_beta", (), "zeros")


class Capacity(Aid):
    """Holds Capacitron's KL divergence at its capacity, by a weight that rises while it is over."""

    def __init__(self, settings: CapacitySettings) -> None:
        self._settings, self._multiplier = settings, _Multiplier()

    def parts(self) -> list[Part]:
        return [Part("capacity", self._multiplier, self._settings.optimizer, ("capacity",))]

    def losses(self, attempt: Attempt) -> Tensors:
        divergence, nats, batch = attempt.output["divergence"], self._settings.nats, attempt.batch
        log_beta = tf.convert_to_tensor(self._multiplier.log_beta)
        beta = tf.stop_gradient(tf.exp(tf.clip_by_value(log_beta, -_MAX_LOG_BETA, _MAX_LOG_BETA)))
        excess = tf.minimum(tf.stop_gradient(divergence) / nats - 1, 1.0)
        # The wall keeps the weight near its bounds, from where it can come back at once.
        wall = tf.square(tf.nn.relu(tf.abs(log_beta) - _MAX_LOG_BETA))
        values = tf.cast(batch.mel_lengths * batch.mel.shape[-1], tf.float32)
        return {
            "kl": beta * (divergence - nats) / values,
            "capacity": wall - log_beta * excess,
            "kl_nats": divergence,
            "beta": beta * tf.ones_like(divergence),
        }
