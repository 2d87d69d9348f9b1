"""The source-filter vocoder. Its network is in `modeling`, since StyleTTS 2 can also use it."""

from pathlib import Path

from tensorflow_tts.core.registry import Architecture

ARCHITECTURES = {
    "source-filter": Architecture(
        model="tensorflow_tts.modeling.source_filter:SourceFilter",
        trainer=f"{__name__}.trainer:SourceFilterTrainer",
        presets=Path(__file__).parent / "presets",
        fixed_shapes=True,
    ),
}
