"""The trainer for VITS."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.layers.aligner import gaussian_log_density
from tensorflow_tts.layers.durations import frame_owners
from tensorflow_tts.layers.monotonic import rank_score, search
from tensorflow_tts.layers.randomness import next_seed
from tensorflow_tts.losses.masked import masked_mean
from tensorflow_tts.models.vits.model import Vits, VitsSettings, token_mask
from tensorflow_tts.models.vits.posterior_learning import learn_posterior
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.acoustic import Forced
from tensorflow_tts.trainers.adversarial import (
    AdversarialPhase,
    WaveformTrainSettings,
    choose_segments,
)
from tensorflow_tts.trainers.base import Batch, Past
from tensorflow_tts.trainers.end_to_end import (
    EndToEndLoss,
    EndToEndRun,
    EndToEndTrainer,
)

# A small posterior encoder learns in a minute, and is enough for one voice.
_LEARNED_POSTERIOR = {
    "model.posterior": {"layers": 3, "channels": 192, "kernel": 5},
    "train.posterior_steps": 800,
}
# For a model that comes without its run. A new waveform discriminator would need days to catch up.
_TUNING = {
    "discriminator": {"multi_period": None, "multi_scale": None, "spectral": {}},
    "loss": {"mel": 30.0, "adversarial": 10.0, "feature_matching": 30.0},
    "train.batch_size": 4,
    "train.batch_frames": 1200,
    # The mel loss alone ruins the decoder's harmonics within a hundred steps.
    "train.discriminator_warmup": 0,
    "train.discriminator_optimizer": {
        "learning_rate": 1e-3,
        "clip_norm": 1.0,
        "schedule": {"warmup_steps": 20, "hold": 0.25, "floor": 0.02},
    },
    "train.mask_missing_band": True,
    "train.optimizer.learning_rate": 5e-4,
    "train.validate_every": 100,
    "train.checkpoint_every": 100,
}


@dataclass(frozen=True)
class VitsTrainSettings(WaveformTrainSettings):
    """The `train` section of VITS.

    Attributes:
        posterior_steps: Before fine-tuning, learn the posterior anew from the model's own speech,
            for this many steps.
    """

    posterior_steps: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "posterior_steps", or_zero=True)


@dataclass(frozen=True)
class VitsLoss(EndToEndLoss):
    kl: float = 1.0
    duration: float = 1.0


@dataclass(frozen=True)
class VitsRun(EndToEndRun):
    model: VitsSettings = VitsSettings()
    train: VitsTrainSettings = VitsTrainSettings()
    loss: VitsLoss = VitsLoss()


class _Aligned(NamedTuple):
    latent: tf.Tensor
    speaker: tf.Tensor | None
    owners: tf.Tensor
    losses: dict[str, tf.Tensor]


class VitsTrainer(EndToEndTrainer[Vits, VitsRun]):
    """Maximises the evidence lower bound along the path that monotonic alignment search finds."""

    settings_class = VitsRun
    arrays = ("ids", "audio", "mel")
    # `mel` shows only how well audio is rebuilt from audio. The whole bound also covers the text.
    score = "loss"
    first_check = 3000

    def __init__(self, model: Vits, settings: VitsRun, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        require(
            model.posterior is not None,
            "model.posterior is null, but VITS cannot train without one. Leave that setting out.",
        )

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        changes = super().tuning_changes(past, dump) | {"train.posterior_steps": 0}
        known = past.spec.text.language == dump.text.language
        if known and set(dump.symbols) <= set(past.spec.symbols):
            # The encoder has nothing to learn then, and would forget what the recordings lack.
            # A new posterior aligns too roughly to teach durations: words would be swallowed.
            changes["train.freeze"] = ["text"] if past.in_run else ["text", "duration_predictor"]
        if not past.in_run:
            changes |= _TUNING
        return changes | (_LEARNED_POSTERIOR if past.settings["model"]["posterior"] is None else {})

    def initialize(self, batches: Batches, fine_tuning: bool) -> None:
        train = self.settings.train
        if fine_tuning and train.posterior_steps:
            learn_posterior(self.model, batches, train.posterior_steps, train.seed)

    def compute_losses(
        self, batch: Batch, training: bool, phase: AdversarialPhase
    ) -> dict[str, tf.Tensor]:
        latent, speaker, _, losses = self._align(batch, training)
        segments = choose_segments(batch.mel_lengths, self.settings.data.segment_frames, training)
        audio = self.model.decoder(tf.gather(latent, segments, batch_dims=1), speaker)
        return losses | self.waveform_losses(audio, batch, segments, phase, training)

    def teacher_forced(self, batch: Batch) -> Forced:
        latent, speaker, owners, losses = self._align(batch, False)
        mel = self.mel_of(self.model.decoder(latent, speaker))
        return Forced(mel, owners, losses["alignment_score"])

    def _align(self, batch: Batch, training: bool) -> _Aligned:
        model, posterior = self.model, self.model.posterior
        assert posterior is not None
        spectrogram, speaker = (
            posterior.spectrogram(batch.audio),
            model.speaker_vector(batch.speaker),
        )
        count = tf.shape(spectrogram)[1]
        tokens, frames = token_mask(batch.ids), tf.sequence_mask(batch.mel_lengths, count)
        heard, heard_log_scale = posterior(spectrogram, frames, speaker)
        noise = tf.random.stateless_normal(tf.shape(heard), next_seed())
        latent = heard + noise * tf.exp(heard_log_scale)
        flowed = model.flow(latent, frames, speaker)

        hidden, prior = model(batch.ids, tokens, training=training)
        scores = tf.stop_gradient(gaussian_log_density(flowed, *tf.split(prior, 2, -1)))
        durations = search(scores, batch.token_lengths, batch.mel_lengths)
        owners = frame_owners(durations, count)
        own = tf.reduce_sum(scores * tf.transpose(owners, [0, 2, 1]), 1)

        mean, log_scale = tf.split(tf.matmul(owners, prior), 2, -1)
        error = tf.square((flowed - mean) * tf.exp(-log_scale))
        divergence = tf.reduce_sum(log_scale - heard_log_scale + (error - 1) / 2, -1)
        predictor = model.duration_predictor
        condition = predictor.condition(hidden, tokens, speaker, training)
        losses = {
            "kl": masked_mean(divergence, frames),
            "duration": posterior.durations.bound(predictor, durations, tokens, condition),
            "alignment_score": rank_score(scores, own, tokens, batch.mel_lengths),
        }
        return _Aligned(latent, speaker, owners, losses)
