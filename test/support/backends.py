"""Back ends in plain NumPy, whose audio shows exactly what they were given."""

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.store.export import Tensor
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.backend import ModelInfo
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS

FEATURES = Features(sample_rate=8000, fft_size=64, hop=16, window=64, bands=8, fmax=4000.0)
_MEL = Tensor("float32", (1, None, FEATURES.bands))


def vocabulary(frontend="english"):
    """Return the vocabulary of a voice; for characters, one that knows a to z."""
    text = TextSettings(frontend, "en" if frontend == "english" else "xx")
    letters = (*SPECIALS, *PUNCTUATION, *"abcdefghijklmnopqrstuvwxyz")
    return Vocabulary(text, make_frontend(text).symbols or letters, ("ann", "bob"))


class IdAcoustic:
    """Holds each token for four frames, whose value is its id in hundredths."""

    def __init__(self, frontend="english"):
        inputs = {"ids": Tensor("int32", (1, None)), "speed": Tensor("float32", (1,))}
        outputs = {"mel": _MEL, "durations": Tensor("int32", (1, None))}
        self.info = ModelInfo("ids", "acoustic", FEATURES, inputs, outputs, vocabulary(frontend))
        self.calls = []

    def __call__(self, ids, speed):
        self.calls.append(ids[0].tolist())
        durations = np.full(ids.shape, max(1, round(4 / speed[0])), np.int32)
        values = np.repeat(ids[0], durations[0]).astype(np.float32) / 100
        return {"mel": np.tile(values[None, :, None], FEATURES.bands), "durations": durations}


class HoldVocoder:
    """Holds each frame's value, times `gain`, for one hop."""

    def __init__(self, gain=1.0, features=FEATURES, needs=("mel",)):
        outputs = {"audio": Tensor("float32", (1, None))}
        self.info = ModelInfo(
            "hold", "vocoder", features, dict.fromkeys(needs, _MEL), outputs, None, 2
        )
        self.gain, self.calls = gain, []

    def __call__(self, mel):
        self.calls.append(mel.shape[1])
        return {"audio": self.gain * np.repeat(mel[..., 0], FEATURES.hop, axis=1)}
