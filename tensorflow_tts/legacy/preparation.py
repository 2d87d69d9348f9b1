"""A preprocessing config of TensorFlowTTS 1.8, and the settings of ours that it becomes."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.legacy.documents import read_old_yaml
from tensorflow_tts.legacy.parameters import mapped_settings, maps_to


@dataclass(frozen=True)
class OldPreprocessing:
    """The keys of an old preprocessing config that have a meaning here."""

    sampling_rate: int = maps_to("features.sample_rate")
    fft_size: int = maps_to("features.fft_size")
    hop_size: int = maps_to("features.hop")
    num_mels: int = maps_to("features.bands")
    win_length: int | None = None
    window: Literal["hann"] = "hann"
    fmin: float | None = None
    fmax: float | None = None
    global_gain_scale: float = 1.0
    trim_silence: bool = False
    trim_threshold_in_db: float = maps_to("trim.threshold_db", default=60.0)
    trim_mfa: bool = False
    format: Literal["npy"] = "npy"

    @classmethod
    def read(cls, path: Path) -> "OldPreprocessing":
        """Read the file, ignoring its other keys."""
        document, known = read_old_yaml(path), [field.name for field in fields(cls)]
        given = {key: document[key] for key in known if document.get(key) is not None}
        return from_dict(cls, given, str(path))

    def translate(self) -> dict[str, Any]:
        """Return our `features` and `trim` settings."""
        others = {
            "features": {"padding": "center", "log_base": "10", "floor": 1e-10},
            "features.window": self.win_length or self.fft_size,
            "features.fmin": self.fmin or 0,
            "features.fmax": self.fmax or self.sampling_rate / 2,
            "trim.enabled": self.trim_silence or self.trim_mfa,
        }
        return mapped_settings(self, others)


def read_features(path: Path) -> Features:
    """Return the feature definition that an old preprocessing config stands for."""
    features = OldPreprocessing.read(path).translate()["features"]
    return from_dict(Features, features, f"{path}, in our terms")
