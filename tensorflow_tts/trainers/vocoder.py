"""The trainer of vocoders that learn against a discriminator."""

from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import keras
import tensorflow as tf

from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.core.settings import from_dict, require
from tensorflow_tts.losses.spectral import (
    ENVELOPE_SAMPLES,
    Resolution,
    envelope_loss,
    fill_missing_band,
    mel_loss,
    stft_loss,
)
from tensorflow_tts.modeling.base import Vocoder
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers import adversarial
from tensorflow_tts.trainers.adversarial import (
    AdversarialPhase,
    Adversary,
    WaveformTrainSettings,
    check_resolutions,
)
from tensorflow_tts.trainers.base import BaseTrainer, Batch, Part, Past, Preview
from tensorflow_tts.trainers.pictures import draw_mels
from tensorflow_tts.trainers.settings import LossWeights, RunSettings

# The hop for which the presets' segments were chosen.
_USUAL_HOP = 256


@dataclass(frozen=True)
class GanTrainSettings(WaveformTrainSettings):
    """The `train` section of a vocoder.

    Attributes:
        predicted_mels: Learn from the mels that `extract mels` added to the dump, and not from
            those of the recordings, to make up for that acoustic model's faults.
    """

    predicted_mels: bool = False


@dataclass(frozen=True)
class GanLoss(LossWeights):
    stft: float = 0.0
    mel: float = 0.0
    envelope: float = 0.0
    adversarial: float = 1.0
    feature_matching: float = 10.0
    discriminator: float = 1.0


@dataclass(frozen=True)
class GanRun(RunSettings):
    """A vocoder's settings. Each of `stft_resolutions` is an FFT size, a hop and a window."""

    train: GanTrainSettings = GanTrainSettings()
    loss: GanLoss = GanLoss()
    discriminator: Any = None
    stft_resolutions: tuple[Resolution, ...] = ((1024, 120, 600), (2048, 240, 1200), (512, 50, 240))


VocoderT = TypeVar("VocoderT", bound=Vocoder)
GanRunT = TypeVar("GanRunT", bound=GanRun)


class GanTrainer(BaseTrainer[VocoderT, GanRunT]):
    """Trains a vocoder by spectral losses, and from a given step against a discriminator.

    Attributes:
        discriminator_class: Built from the `discriminator` settings. It maps `[batch, samples]`
            to the layer outputs of each of its sub-networks.
    """

    discriminator_class: ClassVar[type[keras.layers.Layer]]
    fixed_settings = (
        *BaseTrainer.fixed_settings,
        *adversarial.FIXED_SETTINGS,
        # Scores on the two kinds of mel cannot be compared, so best/ would be chosen wrongly.
        "train.predicted_mels",
    )
    segments = True
    # Adversarial losses move with the discriminator, so they cannot rank checkpoints.
    score = "mel"

    def __init__(self, model: VocoderT, settings: GanRunT, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        features, loss = dump.features, settings.loss
        self.segment_samples = settings.data.segment_frames * features.hop
        own = (features.fft_size, features.hop, features.window)
        check_resolutions("features", (own,), self.segment_samples)
        check_resolutions("stft_resolutions", settings.stft_resolutions, self.segment_samples)
        require(
            not loss.envelope or self.segment_samples >= ENVELOPE_SAMPLES,
            f"loss.envelope needs {ENVELOPE_SAMPLES} samples, but a training segment has only "
            f"{self.segment_samples}. Raise data.segment_frames.",
        )
        require(
            settings.train.discriminator_start == 0 or self.has_spectral_loss(),
            "nothing would train the generator before train.discriminator_start, since "
            f"loss.stft and loss.mel are {loss.stft:g}. Raise one of them, or start at 0.",
        )
        require(
            dump.has_predicted_mels or not settings.train.predicted_mels,
            "train.predicted_mels is set, but the dump has no predicted mels. "
            "Add them with `tensorflow-tts extract mels ACOUSTIC_MODEL DUMP`.",
        )
        mel = "predicted_mel" if settings.train.predicted_mels else "mel"
        self._inputs = tuple(mel if name == "mel" else name for name in self.model.needs)
        self.arrays = (*self._inputs, "audio")
        discriminator = self.discriminator_class(settings.discriminator)
        self.adversary = Adversary(discriminator, settings.train, bool(loss.feature_matching))

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        recipe: Any = from_dict(cls.settings_class, past.settings, past.where)
        changes = recipe.train.finetuning_schedule(past.step) | {"train.predicted_mels": False}
        if past.step is None and not (recipe.loss.stft or recipe.loss.mel):
            changes["loss.stft"] = 1.0
        if not past.in_run:
            frames = recipe.data.segment_frames
            changes["data.segment_frames"] = max(frames, frames * _USUAL_HOP // dump.features.hop)
        return changes

    def has_spectral_loss(self) -> bool:
        """Tell whether the generator learns without the discriminator."""
        return bool(self.settings.loss.stft or self.settings.loss.mel)

    def parts(self) -> list[Part]:
        return [*super().parts(), self.adversary.part()]

    def phase(self, step: int) -> AdversarialPhase:
        return self.adversary.phase(step)

    def compute_losses(
        self, batch: Batch, training: bool, phase: AdversarialPhase
    ) -> dict[str, tf.Tensor]:
        output = self._generate(batch, training)
        if self.settings.train.mask_missing_band:
            rate = self.dump.features.sample_rate
            output["audio"] = fill_missing_band(output["audio"], batch.audio, rate)
        losses = self.spectral_losses(output, batch.audio, training)
        return losses | self.adversary.losses(output["audio"], batch.audio, phase)

    def _generate(self, batch: Batch, training: bool) -> dict[str, tf.Tensor]:
        return self.model(*(getattr(batch, name) for name in self._inputs), training=training)

    def spectral_losses(
        self, output: dict[str, tf.Tensor], real: tf.Tensor, training: bool
    ) -> dict[str, tf.Tensor]:
        """Return the losses that need no discriminator."""
        losses, weights = {}, self.settings.loss
        if weights.stft:
            losses["stft"] = stft_loss(output["audio"], real, self.settings.stft_resolutions)
        if weights.envelope:
            losses["envelope"] = envelope_loss(output["audio"], real)
        if weights.mel or not training:
            losses["mel"] = mel_loss(output["audio"], real, self.dump.features)
        return losses

    def preview(self, batch: Batch) -> Preview:
        features = self.dump.features
        samples = int(batch.mel_lengths[0]) * features.hop
        sounds = {
            "real": batch.audio[0, :samples].numpy(),
            "generated": self._generate(batch, False)["audio"][0, :samples].numpy(),
        }
        mels = {name: log_mel(audio, features) for name, audio in sounds.items()}
        return Preview({"mel": draw_mels(mels)}, sounds)
