"""The trainer for StyleTTS 2."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.layers.durations import Timing
from tensorflow_tts.layers.randomness import next_seed
from tensorflow_tts.losses.masked import masked_deviance, masked_huber, masked_l1, masked_mean
from tensorflow_tts.models.styletts2.adain import doubled_mask, regroup
from tensorflow_tts.models.styletts2.model import Prosody, StyleTTS2, Tensors
from tensorflow_tts.models.styletts2.nearest import start_from_nearest
from tensorflow_tts.models.styletts2.predictors import UNVOICED, expected_frames
from tensorflow_tts.models.styletts2.settings import StyleTTS2Settings
from tensorflow_tts.models.styletts2.targets import recorded_curves
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.acoustic import Forced
from tensorflow_tts.trainers.adversarial import AdversarialPhase, choose_segments
from tensorflow_tts.trainers.aligner_pretraining import prepare_aligner
from tensorflow_tts.trainers.base import Batch, Past
from tensorflow_tts.trainers.end_to_end import EndToEndLoss, EndToEndRun, EndToEndTrainer

_cross_entropy = tf.nn.sigmoid_cross_entropy_with_logits

# What fits a CPU for Kokoro: the styles and the predictors learn, and the symbols if any are new.
_HELD = ["speakers/by_length", "decoder", "generator"]
_BESIDE_SYMBOLS = [
    *(f"encoder/{name}" for name in ("convs", "norms", "lstm")),
    *(f"albert/{name}" for name in ("positions", "norm", "widen", "block", "projection")),
]
_STYLE_LEARNING_RATE = 0.003
# There is no adversarial loss, since a new discriminator would take long to catch up.
_KOKORO_TUNING = {
    "data.segment_frames": 32,
    "discriminator": {"multi_period": None, "multi_scale": None, "spectral": {}},
    "train.discriminator_start": 10**9,
    "train.batch_size": 2,
    "train.batch_frames": 600,
    "train.keep_checkpoints": 1,
    "train.log_every": 10,
    "train.mask_missing_band": True,
    "train.optimizer.beta_1": 0.9,
}


@dataclass(frozen=True)
class StyleTTS2Loss(EndToEndLoss):
    """The weights of the losses.

    Attributes:
        decoder_mel: On the mel that a model with `source_filter` predicts for the whole clip.
        duration_bins: Cross-entropy of each of a token's possible frames.
        pitch: Absolute error in Hz.
        style: Draws each speaker's style towards those that the style encoder hears.
    """

    decoder_mel: float = 45.0
    duration: float = 3.0
    duration_bins: float = 20.0
    pitch: float = 0.1
    voicing: float = 3.0
    energy: float = 1.0
    style: float = 1.0
    alignment: float = 1.0


@dataclass(frozen=True)
class StyleTTS2Run(EndToEndRun):
    model: StyleTTS2Settings = StyleTTS2Settings()
    loss: StyleTTS2Loss = StyleTTS2Loss()


class _Decoded(NamedTuple):
    latent: tf.Tensor
    f0: tf.Tensor
    style: tf.Tensor


class StyleTTS2Trainer(EndToEndTrainer[StyleTTS2, StyleTTS2Run]):
    """Trains all parts in one stage. The decoder gets the recordings' timing, pitch and energy."""

    settings_class = StyleTTS2Run
    arrays = ("ids", "audio", "mel", "f0", "energy")

    def __init__(self, model: StyleTTS2, settings: StyleTTS2Run, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        self.speaker_learning_rate = _STYLE_LEARNING_RATE / settings.model.style_rate

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        changes = super().tuning_changes(past, dump)
        # Only Kokoro's speakers have a style for each length.
        if not past.settings["model"]["style_lengths"]:
            return changes
        grows = not set(dump.symbols) <= set(past.spec.symbols)
        text = _BESIDE_SYMBOLS if grows else ["encoder", "albert"]
        return changes | _KOKORO_TUNING | {"train.freeze": _HELD + text}

    def initialize(self, batches: Batches, fine_tuning: bool) -> None:
        if fine_tuning:
            prepare_aligner(self.model, batches, self.settings.train.seed)
            start_from_nearest(self.model, batches, self.new_speakers, self._distance)

    def compute_losses(self, batch: Batch, training: bool, phase: AdversarialPhase) -> Tensors:
        prosody, losses = self._recorded_prosody(batch)
        style, style_losses = self._choose_style(batch, training)
        acoustic, prosodic = tf.split(style, 2, -1)
        losses |= style_losses | self._prosody_losses(batch, prosodic, prosody, training)
        latent = self.model(batch.ids, acoustic, prosody=prosody, training=training)
        if self.model.source_filter is not None:
            losses["decoder_mel"] = masked_l1(latent, batch.mel, prosody.timing.valid)
        decoded = _Decoded(latent, prosody.curves.f0, acoustic)
        return losses | self._audio_losses(batch, decoded, phase, training)

    def teacher_forced(self, batch: Batch) -> Forced:
        prosody, losses = self._recorded_prosody(batch)
        decoded = self._decode(batch, prosody, self._choose_style(batch, False)[0])
        audio = self.model.decode(**self.model.generator_inputs(*decoded))["audio"]
        return Forced(self.mel_of(audio), prosody.timing.owners, losses["alignment_score"])

    def predict_pitch(self, batch: Batch, timing: Timing) -> tf.Tensor:
        model, valid = self.model, self.model.token_mask(batch.ids)
        _, style = tf.split(model.speaker_style(batch.speaker, valid), 2, -1)
        tokens = model.predictor(model.albert(batch.ids, valid), style, valid)
        f0, _, voicing = model.predictor.curves(tokens, style, timing, False)
        voiced = f0 > UNVOICED if voicing is None else voicing > 0
        # The curves have two steps for each frame.
        return tf.where(voiced, f0, 0.0)[:, ::2]

    def _recorded_prosody(self, batch: Batch) -> tuple[Prosody, Tensors]:
        aligned = self.model.aligner(
            batch.ids, batch.token_lengths, batch.speaker, batch.mel, batch.mel_lengths
        )
        durations = self.model.early_timing.planned(aligned.durations, batch.ids)
        timing = Timing.of(durations, tf.shape(batch.mel)[1])
        prosody = Prosody(timing, recorded_curves(batch.f0, batch.energy, timing.valid))
        return prosody, {"alignment": aligned.loss, "alignment_score": aligned.score}

    def _choose_style(self, batch: Batch, training: bool) -> tuple[tf.Tensor, Tensors]:
        """Train on the speaker's style and on the clip's own in turn, so that both work."""
        model = self.model
        style = model.speaker_style(batch.speaker, model.token_mask(batch.ids))
        if model.style_encoder is None:
            return style, {}
        heard = model.style_encoder(batch.mel, batch.mel_lengths)
        losses = {"style": tf.reduce_mean(tf.square(style - tf.stop_gradient(heard)), -1)}
        if training:
            coins = tf.random.stateless_uniform([tf.shape(style)[0], 1], next_seed())
            style = tf.where(coins < 0.5, heard, style)
        return style, losses

    def _prosody_losses(
        self, batch: Batch, style: tf.Tensor, recorded: Prosody, training: bool
    ) -> Tensors:
        predictor, valid = self.model.predictor, self.model.token_mask(batch.ids)
        timing, real, most = recorded.timing, recorded.curves, self.settings.model.max_duration
        tokens = predictor(self.model.albert(batch.ids, valid), style, valid, training=training)
        logits = predictor.duration_logits(tokens, valid, training)
        curves = predictor.curves(tokens, style, timing, training)

        durations = tf.clip_by_value(timing.durations, 1, most)
        bins = tf.sequence_mask(durations, most, tf.float32)
        predicted = tf.math.log1p(expected_frames(logits))
        target = tf.math.log1p(tf.cast(durations, tf.float32))
        steps, voiced = doubled_mask(timing.valid), real.f0 > 0
        losses = {
            "duration": masked_deviance(predicted, target, valid),
            "duration_bins": masked_mean(_cross_entropy(bins, logits), valid),
            "pitch": masked_l1(curves.f0, real.f0, steps if curves.voicing is None else voiced),
            "energy": masked_huber(curves.energy, real.energy, steps),
        }
        if curves.voicing is not None:
            surprise = _cross_entropy(tf.cast(voiced, tf.float32), curves.voicing)
            losses["voicing"] = masked_mean(surprise, steps)
        return losses

    def _decode(self, batch: Batch, prosody: Prosody, style: tf.Tensor) -> _Decoded:
        acoustic, _ = tf.split(style, 2, -1)
        latent = self.model(batch.ids, acoustic, prosody=prosody)
        return _Decoded(latent, prosody.curves.f0, acoustic)

    def _audio_losses(
        self, batch: Batch, decoded: _Decoded, phase: AdversarialPhase, training: bool
    ) -> Tensors:
        segments = choose_segments(batch.mel_lengths, self.settings.data.segment_frames, training)
        latent, f0 = (
            tf.gather(frames, segments, batch_dims=1)
            for frames in (decoded.latent, regroup(decoded.f0, -1, 2))
        )
        inputs = self.model.generator_inputs(latent, regroup(f0, -1), decoded.style)
        audio = self.model.decode(**inputs, training=training)["audio"]
        return self.waveform_losses(audio, batch, segments, phase, training)

    def _distance(self, batch: Batch, speaker: int) -> float:
        style = self.model.speaker_style(tf.constant([speaker]), self.model.token_mask(batch.ids))
        decoded = self._decode(batch, self._recorded_prosody(batch)[0], style)
        return float(self._audio_losses(batch, decoded, "off", False)["mel"][0])
