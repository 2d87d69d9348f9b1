"""The HiFi-GAN generator."""

from tensorflow_tts.modeling.hifigan_stages import HiFiGANSettings, HiFiGANStage
from tensorflow_tts.modeling.upsampling import UpsamplingGenerator


class HiFiGAN(UpsamplingGenerator):
    """The generator of HiFi-GAN (arXiv 2010.05646)."""

    architecture = "hifigan"
    settings_class = HiFiGANSettings
    stage = HiFiGANStage

    @property
    def context_frames(self) -> int:
        return self.settings.context_frames
