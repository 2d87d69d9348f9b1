"""What the trainers of end-to-end models share: segments, and the losses on their waveform."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.losses.spectral import fill_missing_band, mel_loss
from tensorflow_tts.modeling.base import EndToEndModel
from tensorflow_tts.modeling.spectral_discriminator import SpectralSettings
from tensorflow_tts.modeling.waveform_discriminator import (
    WaveformDiscriminator,
    WaveformDiscriminatorSettings,
)
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers import adversarial
from tensorflow_tts.trainers.acoustic import AcousticTrainer
from tensorflow_tts.trainers.adversarial import (
    AdversarialPhase,
    Adversary,
    WaveformTrainSettings,
    check_resolutions,
)
from tensorflow_tts.trainers.base import Batch, Part, Past
from tensorflow_tts.trainers.settings import LossWeights, RunSettings


@dataclass(frozen=True)
class EndToEndLoss(LossWeights):
    """The adversarial terms are means over sub-discriminators and layers, not sums."""

    mel: float = 45.0
    adversarial: float = 6.0
    feature_matching: float = 72.0
    discriminator: float = 1.0


@dataclass(frozen=True)
class EndToEndRun(RunSettings):
    """Whole clips are encoded, and `data.segment_frames` frames of each are decoded."""

    train: WaveformTrainSettings = WaveformTrainSettings()
    loss: EndToEndLoss = EndToEndLoss()
    discriminator: WaveformDiscriminatorSettings = WaveformDiscriminatorSettings(
        spectral=SpectralSettings()
    )


EndToEndT = TypeVar("EndToEndT", bound=EndToEndModel)
EndToEndRunT = TypeVar("EndToEndRunT", bound=EndToEndRun)


class EndToEndTrainer(AcousticTrainer[EndToEndT, EndToEndRunT]):
    """A trainer of a model that turns tokens into audio."""

    fixed_settings = (*AcousticTrainer.fixed_settings, *adversarial.FIXED_SETTINGS)

    def __init__(self, model: EndToEndT, settings: EndToEndRunT, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        features = dump.features
        samples = settings.data.segment_frames * features.hop
        check_resolutions(
            "features", ((features.fft_size, features.hop, features.window),), samples
        )
        if spectral := settings.discriminator.spectral:
            check_resolutions("discriminator.spectral.resolutions", spectral.resolutions, samples)
        # No vocoder fills in what the features' own bands leave out.
        self._whole_band = replace(features, fmin=0.0, fmax=features.sample_rate / 2)
        discriminator = WaveformDiscriminator(settings.discriminator)
        matching = bool(settings.loss.feature_matching)
        self.adversary = Adversary(discriminator, settings.train, matching)

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        recipe: Any = from_dict(cls.settings_class, past.settings, past.where)
        return dict(recipe.train.finetuning_schedule(past.step))

    def parts(self) -> list[Part]:
        return [*super().parts(), self.adversary.part()]

    def phase(self, step: int) -> AdversarialPhase:
        return self.adversary.phase(step)

    def waveform_losses(
        self,
        generated: tf.Tensor,
        batch: Batch,
        segments: tf.Tensor,
        phase: AdversarialPhase,
        training: bool,
    ) -> dict[str, tf.Tensor]:
        """Compare the `[batch, samples]` that were decoded from `segments` with the recordings."""
        features, count = self.dump.features, tf.shape(segments)[0]
        frames = tf.reshape(batch.audio, [count, -1, features.hop])
        real = tf.reshape(tf.gather(frames, segments, batch_dims=1), [count, -1])
        if self.settings.train.mask_missing_band:
            generated = fill_missing_band(generated, real, features.sample_rate)
        losses = {"mel": mel_loss(generated, real, self._whole_band)}
        return losses | self.adversary.losses(generated, real, phase if training else "off")

    def mel_of(self, audio: tf.Tensor) -> tf.Tensor:
        """Return the normalised mels of eager `[batch, samples]`, for a preview."""
        features = self.dump.features
        mel = np.stack([log_mel(clip, features) for clip in audio.numpy()])
        return self.model.normalize_mel(tf.constant(mel * features.to_natural_log))
