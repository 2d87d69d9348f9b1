"""The MelGAN and Multi-band MelGAN vocoders."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "melgan": Architecture.in_package(
        __name__, "model:MelGAN", "trainer:MelGANTrainer", fixed_shapes=True
    ),
    "mb-melgan": Architecture.in_package(
        __name__, "model:MultiBandMelGAN", "trainer:MultiBandMelGANTrainer", fixed_shapes=True
    ),
}
