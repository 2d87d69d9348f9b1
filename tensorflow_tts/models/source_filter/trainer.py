"""The trainer for the source-filter vocoder."""

from dataclasses import dataclass

from tensorflow_tts.modeling.source_filter import SourceFilter, SourceFilterSettings
from tensorflow_tts.modeling.spectral_discriminator import SpectralDiscriminator, SpectralSettings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.adversarial import check_resolutions
from tensorflow_tts.trainers.vocoder import GanRun, GanTrainer


@dataclass(frozen=True)
class SourceFilterRun(GanRun):
    model: SourceFilterSettings = SourceFilterSettings()
    discriminator: SpectralSettings = SpectralSettings()


class SourceFilterTrainer(GanTrainer[SourceFilter, SourceFilterRun]):
    """Trains against spectrograms, since the vocoder's phase is not learned."""

    settings_class = SourceFilterRun
    discriminator_class = SpectralDiscriminator

    def __init__(self, model: SourceFilter, settings: SourceFilterRun, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        resolutions = settings.discriminator.resolutions
        check_resolutions("discriminator.resolutions", resolutions, self.segment_samples)
