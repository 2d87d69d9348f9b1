"""The trainer of vocoders that learn against a discriminator."""

from dataclasses import dataclass
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.core.settings import from_dict, require, require_positive
from tensorflow_tts.losses.adversarial import (
    adversarial_loss,
    discriminator_loss,
    feature_matching_loss,
)
from tensorflow_tts.losses.spectral import Resolution, mel_loss, stft_loss
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.optimizers.optimizer import OptimizerSettings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.base import BaseTrainer, Batch, Part, Past, Preview
from tensorflow_tts.trainers.settings import LossWeights, RunSettings, TrainSettings

Phase = Literal["spectral", "warm-up", "adversarial"]

_TUNING_WARMUP = 1000
# The hop for which the presets' segments were chosen.
_USUAL_HOP = 256


@dataclass(frozen=True)
class GanTrainSettings(TrainSettings):
    """The `train` section of a vocoder.

    Attributes:
        discriminator_start: The step at which the discriminator joins.
        discriminator_warmup: For how many steps it then learns before the generator hears it.
        predicted_mels: Learn from the mels that `extract mels` added to the dump, and not from
            those of the recordings, to make up for that acoustic model's faults.
    """

    discriminator_start: int = 0
    discriminator_warmup: int = 0
    discriminator_optimizer: OptimizerSettings = OptimizerSettings()
    predicted_mels: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "discriminator_start", "discriminator_warmup", or_zero=True)


@dataclass(frozen=True)
class GanLoss(LossWeights):
    stft: float = 0.0
    mel: float = 0.0
    adversarial: float = 1.0
    feature_matching: float = 10.0
    discriminator: float = 1.0


@dataclass(frozen=True)
class GanRun(RunSettings):
    """A vocoder's settings. Each of `stft_resolutions` is an FFT size, a hop and a window."""

    train: GanTrainSettings = GanTrainSettings()
    loss: GanLoss = GanLoss()
    stft_resolutions: tuple[Resolution, ...] = ((1024, 120, 600), (2048, 240, 1200), (512, 50, 240))


def check_resolutions(name: str, resolutions: tuple[Resolution, ...], samples: int) -> None:
    """Refuse STFT resolutions that would give no frames on a training segment."""
    require(bool(resolutions), f"{name} is empty. List at least one [FFT size, hop, window].")
    for size, hop, window in resolutions:
        require(
            hop > 0 and 0 < window <= size,
            f"{name} has {[size, hop, window]}. Write [FFT size, hop, window], all above zero, "
            "with the window no longer than the FFT.",
        )
        require(
            window <= samples,
            f"{name} has a window of {window} samples, but a training segment has only {samples}. "
            "Raise data.segment_frames.",
        )


class GanTrainer(BaseTrainer):
    """Trains a generator by spectral losses, and from a given step against a discriminator.

    Both networks are updated from one forward pass, which halves the generator's work.
    """

    fixed_settings = (
        *BaseTrainer.fixed_settings,
        "discriminator",
        "train.discriminator_optimizer.name",
        # Scores on the two kinds of mel cannot be compared, so best/ would be chosen wrongly.
        "train.predicted_mels",
    )
    segments = True
    # Adversarial losses move with the discriminator, so they cannot rank checkpoints.
    score = "mel"

    def __init__(self, model: Model, settings: Any, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        features, loss = dump.features, settings.loss
        self.segment_samples = settings.data.segment_frames * features.hop
        own = (features.fft_size, features.hop, features.window)
        check_resolutions("features", (own,), self.segment_samples)
        check_resolutions("stft_resolutions", settings.stft_resolutions, self.segment_samples)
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
        self.discriminator = self.make_discriminator()

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        recipe: Any = from_dict(cls.settings_class, past.settings, past.where)
        start, warmup, frames = 0, _TUNING_WARMUP, recipe.data.segment_frames
        changes: dict[str, Any] = {"train.predicted_mels": False}
        if past.step is not None:
            # The discriminator's timetable goes on from where the base left it.
            begin = recipe.train.discriminator_start - past.step
            start = max(begin, 0)
            warmup = max(begin + recipe.train.discriminator_warmup, 0) - start
        elif not (recipe.loss.stft or recipe.loss.mel):
            changes["loss.stft"] = 1.0
        if not past.in_run:
            changes["data.segment_frames"] = max(frames, frames * _USUAL_HOP // dump.features.hop)
        return changes | {"train.discriminator_start": start, "train.discriminator_warmup": warmup}

    def make_discriminator(self) -> keras.layers.Layer:
        """Return a network that maps `[batch, samples]` to each sub-network's layer outputs."""
        raise NotImplementedError

    def has_spectral_loss(self) -> bool:
        """Tell whether the generator learns without the discriminator."""
        return bool(self.settings.loss.stft or self.settings.loss.mel)

    def parts(self) -> list[Part]:
        train = self.settings.train
        optimizer, start = train.discriminator_optimizer, train.discriminator_start
        plan = (
            f" It learns alone for train.discriminator_warmup={train.discriminator_warmup} steps, "
            "while only spectral losses train the generator."
        )
        critic = Part(
            "discriminator", self.discriminator, optimizer, ("discriminator",), start, plan
        )
        return [*super().parts(), critic]

    def phase(self, step: int) -> Phase:
        since = step - self.settings.train.discriminator_start
        if since < 0:
            return "spectral"
        return "warm-up" if since < self.settings.train.discriminator_warmup else "adversarial"

    def compute_losses(self, batch: Batch, training: bool, phase: Phase) -> dict[str, tf.Tensor]:
        output = self._generate(batch, training)
        losses = self.spectral_losses(output, batch.audio, training)
        if phase != "spectral":
            fake, real = self.discriminator(output["audio"]), self.discriminator(batch.audio)
            losses["discriminator"] = discriminator_loss(fake, real)
        if phase == "adversarial":
            losses["adversarial"] = adversarial_loss(fake)
            if self.settings.loss.feature_matching:
                losses["feature_matching"] = feature_matching_loss(fake, real)
        return losses

    def _generate(self, batch: Batch, training: bool) -> dict[str, tf.Tensor]:
        return self.model(*(getattr(batch, name) for name in self._inputs), training=training)

    def spectral_losses(
        self, output: dict[str, tf.Tensor], real: tf.Tensor, training: bool
    ) -> dict[str, tf.Tensor]:
        """Return the losses that need no discriminator."""
        losses, weights = {}, self.settings.loss
        if weights.stft:
            losses["stft"] = stft_loss(output["audio"], real, self.settings.stft_resolutions)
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
        return Preview({"mel": mels}, sounds)
