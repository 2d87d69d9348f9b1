"""Text-to-speech on TensorFlow 2: from recordings to a voice that runs on a phone."""

import os
from typing import TYPE_CHECKING, Any

from tensorflow_tts.core.errors import InputError, RunError

if TYPE_CHECKING:
    from tensorflow_tts.synthesis.voice import Voice

__all__ = ["InputError", "RunError", "Voice"]
__version__ = "2.0.0.dev1"

# TensorFlow reads this once, at import. It leaves oneDNN off on some processors, where the
# gradient of a dense layer is then up to ten times slower.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
# TensorFlow would otherwise take all of a GPU's memory, even to say a word beside a training run.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` does not wait for NumPy and the audio libraries.
    if name == "Voice":
        from tensorflow_tts.synthesis.voice import Voice

        return Voice
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
