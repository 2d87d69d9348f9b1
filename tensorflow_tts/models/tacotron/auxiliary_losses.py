"""Tacotron's auxiliary losses that train a network of their own.

These networks are stored in the run's checkpoints, and never in a model folder or an export.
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
from tensorflow_tts.models.tacotron.attention_losses import (
    alignment_score,
    guided_attention_loss,
    step_count,
)
from tensorflow_tts.models.tacotron.decoder import Decoder, DecoderOutput, Memory
from tensorflow_tts.optimizers.optimizer import OptimizerSettings
from tensorflow_tts.trainers.base import Batch, Part

Tensors = dict[str, tf.Tensor]

_MAX_LOG_BETA = 7.0
_SECOND_DECODER_GUIDE_WIDTH = 0.2


@dataclass(frozen=True)
class ForwardPass:
    """A batch, and the model's teacher-forced output for it at one reduction factor."""

    batch: Batch
    output: dict[str, Any]
    reduction: int

    @property
    def valid(self) -> tf.Tensor:
        """The boolean `[batch, frames]` mask of real frames."""
        return tf.sequence_mask(self.batch.mel_lengths, tf.shape(self.batch.mel)[1])

    @property
    def steps(self) -> tf.Tensor:
        """The int32 `[batch]` numbers of decoder steps, without padding."""
        return step_count(self.batch.mel_lengths, self.reduction)


class AuxiliaryLoss:
    """Loss terms that apply up to `last_step`, and the network (`part`) that they train."""

    part: Part
    last_step = math.inf

    def losses(self, forward: ForwardPass) -> Tensors:
        """Return `[batch]` values by name."""
        raise NotImplementedError


class AlignerGuide(AuxiliaryLoss):
    """Supervises attention with the alignment that FastSpeech's aligner finds in a hundred steps.

    Guided attention alone is satisfied by attention that advances at the right average speed
    without matching each token to its sound.
    """

    def __init__(self, aligner: Aligner, optimizer: OptimizerSettings, steps: int) -> None:
        self._aligner, self.last_step = aligner, steps - 1
        self.part = Part("aligner", aligner, optimizer, ("alignment",))

    def losses(self, forward: ForwardPass) -> Tensors:
        batch, attention = forward.batch, forward.output["alignments"]
        aligned = self._aligner(
            batch.ids, batch.token_lengths, batch.speaker, batch.mel, batch.mel_lengths
        )
        shape = tf.shape(attention)
        owners = frame_owners(aligned.durations, shape[1] * forward.reduction)
        wanted = tf.reduce_mean(tf.reshape(owners, [shape[0], shape[1], -1, shape[2]]), 2)
        # The floor keeps the gradient finite for a token that has no attention.
        cross_entropy = -tf.reduce_sum(wanted * tf.math.log(attention + 1e-4), -1)
        loss = masked_mean(cross_entropy, tf.sequence_mask(forward.steps, shape[1]))
        return {"alignment": aligned.loss, "aligner_guide": tf.nn.relu(aligned.score) * loss}


class _SecondDecoder(AuxiliaryLoss):
    """A second decoder on the same encoder outputs, with a consistency loss on the model.

    The consistency loss is scaled by the second decoder's alignment score. A decoder that is still
    untrained, as at the start of fine-tuning, therefore does not harm the model.
    """

    name: str

    def __init__(self, decoder: Decoder, optimizer: OptimizerSettings) -> None:
        self.decoder = decoder
        self.part = Part(self.name, decoder, optimizer, (self.name,))

    def _fit(
        self, forward: ForwardPass, values: tf.Tensor, mel: tf.Tensor, reduction: int
    ) -> tuple[DecoderOutput, Tensors, tf.Tensor]:
        """Return the second decoder's output, its own loss, and its alignment score."""
        memory = Memory(tf.stop_gradient(values), forward.output["memory"].valid)
        decoded = self.decoder(memory, mel, reduction=reduction)
        lengths = step_count(forward.batch.mel_lengths, reduction), forward.batch.token_lengths
        loss = masked_l1(decoded.frames, mel, forward.valid)
        loss += guided_attention_loss(decoded.alignments, *lengths, _SECOND_DECODER_GUIDE_WIDTH)
        return decoded, {self.name: loss}, alignment_score(decoded.alignments, *lengths)


class CoarseDecoder(_SecondDecoder):
    """Double decoder consistency: attention imitates a decoder with a larger reduction factor."""

    name = "coarse_decoder"

    def losses(self, forward: ForwardPass) -> Tensors:
        fine, reduction = forward.output["alignments"], self.decoder.reduction
        values = forward.output["memory"].values
        decoded, losses, score = self._fit(forward, values, forward.batch.mel, reduction)
        nearest = tf.range(tf.shape(fine)[1]) * forward.reduction // reduction
        coarse = tf.gather(tf.stop_gradient(decoded.alignments), nearest, axis=1)
        real = tf.sequence_mask(forward.steps, tf.shape(fine)[1])
        distance = masked_mean(tf.reduce_sum(tf.abs(fine - coarse), -1), real)
        return losses | {"coarse_consistency": score * distance}


class BackwardDecoder(_SecondDecoder):
    """Bidirectional decoding: the frames imitate those of a decoder that runs from the end."""

    name = "backward_decoder"

    def losses(self, forward: ForwardPass) -> Tensors:
        batch = forward.batch
        values = tf.reverse_sequence(forward.output["memory"].values, batch.token_lengths, 1)
        mel = tf.reverse_sequence(batch.mel, batch.mel_lengths, 1)
        decoded, losses, score = self._fit(forward, values, mel, forward.reduction)
        frames = tf.reverse_sequence(tf.stop_gradient(decoded.frames), batch.mel_lengths, 1)
        distance = masked_l1(forward.output["coarse_mel"], frames, forward.valid)
        return losses | {"backward_consistency": score * distance}


@dataclass(frozen=True)
class CapacitySettings:
    """Capacitron's limit on the KL divergence, and the optimiser of its Lagrange multiplier."""

    nats: float = 50.0
    optimizer: OptimizerSettings = OptimizerSettings("sgd", 1e-3, clip_norm=None)

    def __post_init__(self) -> None:
        require_positive(self, "nats")


class _LagrangeMultiplier(Layer):
    def __init__(self) -> None:
        super().__init__(dtype="float32")
        self.log_beta = self.weight("log_beta", (), "zeros")


class Capacity(AuxiliaryLoss):
    """Holds Capacitron's KL divergence at the limit, by a weight that rises while it is above."""

    def __init__(self, settings: CapacitySettings) -> None:
        self._nats, self._multiplier = settings.nats, _LagrangeMultiplier()
        self.part = Part("capacity", self._multiplier, settings.optimizer, ("capacity",))

    def losses(self, forward: ForwardPass) -> Tensors:
        divergence, nats, batch = forward.output["divergence"], self._nats, forward.batch
        log_beta = tf.convert_to_tensor(self._multiplier.log_beta)
        beta = tf.stop_gradient(tf.exp(tf.clip_by_value(log_beta, -_MAX_LOG_BETA, _MAX_LOG_BETA)))
        excess = tf.minimum(tf.stop_gradient(divergence) / nats - 1, 1.0)
        # The barrier keeps log_beta near its clipping range, so that it can recover quickly.
        barrier = tf.square(tf.nn.relu(tf.abs(log_beta) - _MAX_LOG_BETA))
        values = tf.cast(batch.mel_lengths * batch.mel.shape[-1], tf.float32)
        return {
            "kl": beta * (divergence - nats) / values,
            "capacity": barrier - log_beta * excess,
            "kl_nats": divergence,
            "beta": beta * tf.ones_like(divergence),
        }
