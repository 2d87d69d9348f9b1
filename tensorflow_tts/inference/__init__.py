"""The entry points of TensorFlowTTS 1.8, with their old signatures and results."""

from typing import TYPE_CHECKING, Any

from tensorflow_tts.inference.configs import AutoConfig
from tensorflow_tts.inference.processors import AutoProcessor

if TYPE_CHECKING:
    from tensorflow_tts.inference.loading import TFAutoModel

__all__ = ["AutoConfig", "AutoProcessor", "TFAutoModel"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that text can be turned into ids without TensorFlow.
    if name == "TFAutoModel":
        from tensorflow_tts.inference.loading import TFAutoModel

        return TFAutoModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
