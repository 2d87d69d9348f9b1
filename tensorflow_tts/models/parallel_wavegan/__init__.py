"""The Parallel WaveGAN vocoder."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "parallel-wavegan": Architecture.in_package(
        __name__, "model:ParallelWaveGAN", "trainer:ParallelWaveGANTrainer", fixed_shapes=True
    ),
}
