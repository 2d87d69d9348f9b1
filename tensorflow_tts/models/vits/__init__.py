"""VITS, the architecture of Piper's voices."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "vits": Architecture.in_package(
        __name__, "model:Vits", "trainer:VitsTrainer", fixed_shapes=True
    )
}
