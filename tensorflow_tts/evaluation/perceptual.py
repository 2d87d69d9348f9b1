"""Predicted quality and speaker likeness, from optional public models. Nothing trains on them."""

import contextlib
import io
import sys
import types
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from tensorflow_tts.audio.resampling import resample

# Both packages would bring in a CUDA build of PyTorch, so they cannot be part of an extra.
INSTALL = (
    'pip install "tensorflow-tts[evaluate]" librosa webrtcvad-wheels && '
    "pip install --no-deps distillmos xls-r-sqa resemblyzer"
)
_PACKAGES = ("torch", "distillmos", "xls_r_sqa", "resemblyzer", "librosa", "webrtcvad")
_RATE = 16_000


def is_installed() -> bool:
    """Whether both models can be imported."""
    return all(map(find_spec, _PACKAGES))


class PerceptualModels:
    """Distill-MOS and Resemblyzer's speaker encoder, in this process."""

    def __init__(self) -> None:
        # The package imports torchaudio only for its own command.
        absent = find_spec("torchaudio") is None
        if absent:
            sys.modules["torchaudio"] = types.ModuleType("torchaudio")
        try:
            import distillmos
        finally:
            if absent:
                del sys.modules["torchaudio"]
        from resemblyzer import VoiceEncoder

        with contextlib.redirect_stdout(io.StringIO()):
            self._quality = distillmos.ConvTransformerSQAModel().eval()
        self._encoder = VoiceEncoder("cpu", verbose=False)

    def quality(self, audio: np.ndarray, sample_rate: int) -> float:
        """Return the predicted mean opinion score of mono audio, from 1 to 5."""
        import torch

        with torch.inference_mode():
            return float(self._quality(torch.from_numpy(_prepare(audio, sample_rate))[None]).item())

    def embed(self, clips: Sequence[np.ndarray], sample_rate: int) -> np.ndarray:
        """Return the unit vector of one speaker's clips."""
        from resemblyzer import preprocess_wav

        prepared = [preprocess_wav(_prepare(audio, sample_rate)) for audio in clips]
        return np.asarray(self._encoder.embed_speaker(prepared))


def _prepare(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    """Resample, add 0.2 seconds of silence at both ends, and bring the peak to 0.9."""
    audio = np.pad(resample(audio, sample_rate, _RATE), _RATE // 5)
    return (0.9 * audio / max(np.abs(audio).max(), 1e-6)).astype(np.float32)
