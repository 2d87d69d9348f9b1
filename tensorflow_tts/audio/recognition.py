"""Speech recognition with a public CTC model, from the `evaluate` extra."""

import os
from importlib.util import find_spec

import numpy as np

from tensorflow_tts.audio.reading import resample
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.quiet import silenced_stderr

# This model has no language model, so it cannot guess a mumbled word from its neighbours.
DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
MODEL_VARIABLE = "TENSORFLOW_TTS_RECOGNIZER"
# Silence is added at both ends, because the model drops sounds at the very edge of a clip.
_MARGIN_SECONDS = 0.2


def is_installed() -> bool:
    """Whether the `evaluate` extra is installed."""
    return all(find_spec(name) for name in ("transformers", "torch"))


class Recognizer:
    """A CTC model from the Hugging Face hub or a folder, which `MODEL_VARIABLE` may name."""

    def __init__(self) -> None:
        name = os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL
        try:
            with silenced_stderr(OSError, ValueError):
                from transformers import AutoModelForCTC, AutoProcessor

                self._processor = AutoProcessor.from_pretrained(name)
                self._model = AutoModelForCTC.from_pretrained(name, use_safetensors=True).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load the recogniser {name}: {str(error).splitlines()[0]} Connect to the "
                f"internet once, or set {MODEL_VARIABLE} to a folder that holds it."
            ) from None

    def transcribe(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the text of mono audio, in the model's own case and spelling."""
        import torch

        rate = self._processor.feature_extractor.sampling_rate
        audio = np.pad(resample(audio, sample_rate, rate), round(_MARGIN_SECONDS * rate))
        with torch.inference_mode():
            inputs = self._processor(audio, sampling_rate=rate, return_tensors="pt")
            letters = self._model(**inputs).logits.argmax(-1)
        return self._processor.batch_decode(letters)[0]
