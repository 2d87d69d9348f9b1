"""The trainer for the source-filter vocoder."""

from dataclasses import dataclass

import keras

from tensorflow_tts.modeling.spectral_discriminator import SpectralDiscriminator, SpectralSettings
from tensorflow_tts.models.source_filter.model import SourceFilterSettings
from tensorflow_tts.trainers.vocoder import GanRun, GanTrainer, check_resolutions


@dataclass(frozen=True)
class SourceFilterRun(GanRun):
    model: SourceFilterSettings = SourceFilterSettings()
    discriminator: SpectralSettings = SpectralSettings()


class SourceFilterTrainer(GanTrainer):
    """Trains against spectrograms, since the vocoder's phase is not learned."""

    settings_class = SourceFilterRun

    def make_discriminator(self) -> keras.layers.Layer:
        settings = self.settings.discriminator
        check_resolutions("discriminator.resolutions", settings.resolutions, self.segment_samples)
        return SpectralDiscriminator(settings)
