"""The entry points of TensorFlowTTS 1.8, with their old signatures and results."""

from tensorflow_tts.inference.configs import AutoConfig
from tensorflow_tts.inference.loading import TFAutoModel
from tensorflow_tts.inference.processors import AutoProcessor

__all__ = ["AutoConfig", "AutoProcessor", "TFAutoModel"]
