"""The HiFi-GAN vocoder."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "hifigan": Architecture.in_package(
        __name__, "model:HiFiGAN", "trainer:HiFiGANTrainer", fixed_shapes=True
    ),
}
