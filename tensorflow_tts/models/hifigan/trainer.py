"""The trainer for HiFi-GAN."""

from dataclasses import dataclass

from tensorflow_tts.modeling.discriminators import MultiPeriodSettings, MultiScaleSettings
from tensorflow_tts.modeling.hifigan_stages import HiFiGANSettings
from tensorflow_tts.modeling.waveform_discriminator import WaveformDiscriminator
from tensorflow_tts.models.hifigan.model import HiFiGAN
from tensorflow_tts.trainers.vocoder import GanLoss, GanRun, GanTrainer


@dataclass(frozen=True)
class HiFiGANDiscriminatorSettings:
    """The two discriminators of HiFi-GAN."""

    multi_period: MultiPeriodSettings = MultiPeriodSettings()
    multi_scale: MultiScaleSettings = MultiScaleSettings(slope=0.1)
    # Not a field, so that the stored settings of runs and discriminators stay comparable.
    spectral = None


@dataclass(frozen=True)
class HiFiGANRun(GanRun):
    """The paper sums its losses over 8 discriminators and their layers, where we take means."""

    model: HiFiGANSettings = HiFiGANSettings()
    discriminator: HiFiGANDiscriminatorSettings = HiFiGANDiscriminatorSettings()
    loss: GanLoss = GanLoss(mel=45.0, adversarial=8.0, feature_matching=86.0)


class HiFiGANTrainer(GanTrainer[HiFiGAN, HiFiGANRun]):
    """Trains against the multi-period and multi-scale discriminators."""

    settings_class = HiFiGANRun
    discriminator_class = WaveformDiscriminator
