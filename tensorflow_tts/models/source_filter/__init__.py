"""The source-filter vocoder."""

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "source-filter": Architecture.in_package(
        __name__, "model:SourceFilter", "trainer:SourceFilterTrainer"
    ),
}
