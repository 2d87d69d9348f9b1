"""Trainers for FastSpeech, FastSpeech 2 and SpeedySpeech."""

from dataclasses import dataclass
from typing import Any, ClassVar

import tensorflow as tf

from tensorflow_tts.core.settings import from_dict, require
from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.layers.durations import Timing, frame_owners
from tensorflow_tts.losses.masked import (
    masked_deviance,
    masked_huber,
    masked_l1,
    masked_l2,
    masked_mean,
)
from tensorflow_tts.losses.structural import ssim_loss
from tensorflow_tts.modeling.spectral_discriminator import (
    MelDiscriminator,
    MelDiscriminatorSettings,
)
from tensorflow_tts.models.fastspeech.fastspeech2 import FastSpeech2Settings
from tensorflow_tts.models.fastspeech.model import FastSpeech, FastSpeechSettings
from tensorflow_tts.models.fastspeech.speedyspeech import SpeedySpeechSettings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers import adversarial
from tensorflow_tts.trainers.acoustic import AcousticTrainer, Forced
from tensorflow_tts.trainers.adversarial import (
    AdversarialPhase,
    AdversarialTrainSettings,
    Adversary,
    choose_segments,
)
from tensorflow_tts.trainers.aligner_pretraining import prepare_aligner
from tensorflow_tts.trainers.base import Batch, Part, Past
from tensorflow_tts.trainers.settings import LossWeights, RunSettings

Tensors = dict[str, tf.Tensor]

# Beside `voicing`, this makes a missed voiced frame seven times as costly as a false one.
_MISSED_VOICING = 0.6


@dataclass(frozen=True)
class FastSpeechLoss(LossWeights):
    mel: float = 1.0
    coarse_mel: float = 1.0
    duration: float = 1.0
    alignment: float = 1.0
    adversarial: float = 0.1
    feature_matching: float = 0.3
    discriminator: float = 1.0


@dataclass(frozen=True)
class FastSpeechRun(RunSettings):
    """With a `discriminator`, adversarial training keeps the mel from blurring."""

    train: AdversarialTrainSettings = AdversarialTrainSettings()
    discriminator: MelDiscriminatorSettings | None = None
    model: FastSpeechSettings = FastSpeechSettings()
    loss: FastSpeechLoss = FastSpeechLoss()


@dataclass(frozen=True)
class FastSpeech2Loss(FastSpeechLoss):
    pitch: float = 0.1
    pitch_range: float = 0.0
    voicing: float = 0.1
    missed_voicing: float = 0.0
    energy: float = 0.1


@dataclass(frozen=True)
class FastSpeech2Run(FastSpeechRun):
    model: FastSpeech2Settings = FastSpeech2Settings()
    loss: FastSpeech2Loss = FastSpeech2Loss()


class FastSpeechTrainer(AcousticTrainer[FastSpeech, FastSpeechRun]):
    """Fits mel frames and token durations, which are the dump's own or else the aligner's."""

    settings_class: ClassVar[Any] = FastSpeechRun
    fixed_settings = (*AcousticTrainer.fixed_settings, *adversarial.FIXED_SETTINGS)
    takes_durations = True
    arrays: tuple[str, ...] = ("ids", "mel")
    duration_loss = staticmethod(masked_deviance)

    def __init__(self, model: FastSpeech, settings: FastSpeechRun, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        if dump.has_durations:
            self.arrays += ("durations",)
        require(
            dump.has_durations or settings.model.aligner is not None,
            "model.aligner is null and the dump has no durations. Keep the aligner, or run "
            "`tensorflow-tts preprocess CORPUS DUMP --durations DIR`.",
        )
        self.adversary = None
        if settings.discriminator is not None:
            discriminator = MelDiscriminator(settings.discriminator, dump.features.bands)
            matching = bool(settings.loss.feature_matching)
            self.adversary = Adversary(discriminator, settings.train, matching)

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        lacking = past.settings["model"]["aligner"] is None and not dump.has_durations
        changes: dict[str, Any] = {"model.aligner": {}} if lacking else {}
        recipe: Any = from_dict(cls.settings_class, past.settings, past.where)
        return changes | (
            recipe.train.finetuning_schedule(past.step) if recipe.discriminator else {}
        )

    def parts(self) -> list[Part]:
        return [*super().parts(), *([self.adversary.part()] if self.adversary else [])]

    def phase(self, step: int) -> AdversarialPhase:
        return self.adversary.phase(step) if self.adversary else "off"

    def initialize(self, batches: Batches, fine_tuning: bool) -> None:
        if fine_tuning and not self.dump.has_durations:
            prepare_aligner(self.model, batches, self.settings.train.seed)

    def compute_losses(self, batch: Batch, training: bool, phase: Any) -> Tensors:
        durations, losses = self._align(batch)
        output = self._forward(batch, durations, training)
        frames = tf.sequence_mask(batch.mel_lengths, tf.shape(batch.mel)[1])
        tokens = tf.not_equal(batch.ids, 0)
        for name in ("mel", "coarse_mel"):
            if name in output:
                losses[name] = masked_l1(output[name], batch.mel, frames)
        log_durations = tf.math.log1p(tf.cast(durations, tf.float32))
        losses["duration"] = self.duration_loss(output["log_durations"], log_durations, tokens)
        if self.adversary and self.settings.discriminator and training:
            rows = choose_segments(batch.mel_lengths, self.settings.discriminator.frames, training)
            generated, real = (tf.gather(m, rows, batch_dims=1) for m in (output["mel"], batch.mel))
            losses |= self.adversary.losses(generated, real, phase)
        return losses | self.further_losses(batch, output, frames, tokens)

    def teacher_forced(self, batch: Batch) -> Forced:
        durations, metrics = self._align(batch)
        mel = self._forward(batch, durations, False)["mel"]
        score = metrics.get("alignment_score", tf.ones(tf.shape(mel)[:1]))
        return Forced(mel, frame_owners(durations, tf.shape(mel)[1]), score)

    def _align(self, batch: Batch) -> tuple[tf.Tensor, Tensors]:
        if self.dump.has_durations:
            return batch.durations, {}
        assert self.model.aligner is not None
        aligned = self.model.aligner(
            batch.ids, batch.token_lengths, batch.speaker, batch.mel, batch.mel_lengths
        )
        return aligned.durations, {"alignment": aligned.loss, "alignment_score": aligned.score}

    def _forward(self, batch: Batch, durations: tf.Tensor, training: bool) -> Tensors:
        frames = tf.shape(batch.mel)[1]
        return self.model(batch.ids, batch.speaker, durations, frames, training=training)

    def further_losses(
        self, batch: Batch, output: Tensors, frames: tf.Tensor, tokens: tf.Tensor
    ) -> Tensors:
        """Return a subclass's own terms, given the boolean masks of frames and tokens."""
        return {}


class FastSpeech2Trainer(FastSpeechTrainer):
    """Also fits pitch and energy."""

    settings_class = FastSpeech2Run
    arrays = ("ids", "mel", "f0", "energy")

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        # People's vowels often have no pitch that a tracker finds, and a few minutes do not show
        # which ones. Guessing would make the voice whisper at random.
        return super().tuning_changes(past, dump) | {"loss.missed_voicing": _MISSED_VOICING}

    def _forward(self, batch: Batch, durations: tf.Tensor, training: bool) -> Tensors:
        return self.model(
            batch.ids, batch.speaker, durations, batch.f0, batch.energy, training=training
        )

    def predict_pitch(self, batch: Batch, timing: Timing) -> tf.Tensor:
        model, statistics = self.model, self.model.spec.statistics
        inputs = {"speaker": batch.speaker, **model.with_defaults(batch.ids, {})}
        tokens = model.infer_tokens(batch.ids, **inputs)
        if "token_pitch" in tokens:
            hertz = tokens["token_pitch"] * statistics.f0_std + statistics.f0_mean
            return timing.expand(hertz[..., None])[..., 0]
        return model.infer_frames(timing, **model.frame_arguments(inputs | tokens))["f0"]

    def further_losses(
        self, batch: Batch, output: Tensors, frames: tf.Tensor, tokens: tf.Tensor
    ) -> Tensors:
        losses = {"energy": masked_l2(output["energy"], output["energy_target"], tokens)}
        if "voicing" not in output:
            return losses | {"pitch": masked_l2(output["pitch"], output["pitch_target"], tokens)}
        voiced = batch.f0 > 0
        labels = tf.cast(voiced, tf.float32)
        surprise = tf.nn.sigmoid_cross_entropy_with_logits(labels, output["voicing"])
        ranges = [_spread(output[name], voiced) for name in ("pitch", "pitch_target")]
        return losses | {
            "pitch": masked_l2(output["pitch"], output["pitch_target"], voiced),
            # The contour with the least squared error is flatter than any that a speaker makes.
            "pitch_range": tf.abs(ranges[0] - ranges[1]),
            "voicing": masked_mean(surprise, frames),
            # A vocoder can make noise in a voiced frame, but only whispers in an unvoiced one.
            "missed_voicing": masked_mean(surprise * labels, frames),
        }


@dataclass(frozen=True)
class SpeedySpeechLoss(FastSpeechLoss):
    ssim: float = 1.0


@dataclass(frozen=True)
class SpeedySpeechRun(FastSpeechRun):
    model: SpeedySpeechSettings = SpeedySpeechSettings()
    loss: SpeedySpeechLoss = SpeedySpeechLoss()


class SpeedySpeechTrainer(FastSpeechTrainer):
    """Fits mels by L1 and structural similarity, and log-durations by the Huber loss."""

    settings_class = SpeedySpeechRun
    duration_loss = staticmethod(masked_huber)

    def further_losses(
        self, batch: Batch, output: Tensors, frames: tf.Tensor, tokens: tf.Tensor
    ) -> Tensors:
        return {"ssim": ssim_loss(output["mel"], batch.mel, frames)}


def _spread(values: tf.Tensor, counted: tf.Tensor) -> tf.Tensor:
    """Return each example's standard deviation over its counted frames."""
    deviations = values - masked_mean(values, counted)[:, None]
    return tf.sqrt(masked_mean(tf.square(deviations), counted) + 1e-6)
