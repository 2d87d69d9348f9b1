"""The trainer for Parallel WaveGAN."""

from dataclasses import dataclass

from tensorflow_tts.modeling.discriminators import DilatedDiscriminator, DilatedSettings
from tensorflow_tts.models.parallel_wavegan.model import ParallelWaveGAN, ParallelWaveGANSettings
from tensorflow_tts.trainers.vocoder import GanLoss, GanRun, GanTrainer


@dataclass(frozen=True)
class ParallelWaveGANRun(GanRun):
    model: ParallelWaveGANSettings = ParallelWaveGANSettings()
    discriminator: DilatedSettings = DilatedSettings()
    loss: GanLoss = GanLoss(stft=1.0, adversarial=4.0, feature_matching=0.0)


class ParallelWaveGANTrainer(GanTrainer[ParallelWaveGAN, ParallelWaveGANRun]):
    """Trains against a discriminator that scores every sample."""

    settings_class = ParallelWaveGANRun
    discriminator_class = DilatedDiscriminator
