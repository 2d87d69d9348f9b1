"""What a public speech recogniser hears, and how many words that gets wrong."""

import os
import re
from importlib.util import find_spec

import numpy as np

from tensorflow_tts.audio.reading import resample
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.quiet import silenced_stderr

# It has no language model, so it cannot guess a mumbled word from its neighbours.
DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
MODEL_VARIABLE = "TENSORFLOW_TTS_RECOGNIZER"
# It drops sounds at the very edge of a clip.
_MARGIN_SECONDS = 0.2


def is_installed() -> bool:
    """Tell whether the `evaluate` extra is there."""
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

    def hear(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the words in mono audio."""
        import torch

        rate = self._processor.feature_extractor.sampling_rate
        audio = np.pad(resample(audio, sample_rate, rate), round(_MARGIN_SECONDS * rate))
        with torch.inference_mode():
            inputs = self._processor(audio, sampling_rate=rate, return_tensors="pt")
            letters = self._model(**inputs).logits.argmax(-1)
        return " ".join(words(self._processor.batch_decode(letters)[0]))


def words(text: str) -> list[str]:
    """Return the words of a text, without case or punctuation."""
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))


def word_errors(said: list[str], heard: list[str]) -> int:
    """Count the fewest words that must be changed, added or dropped."""
    row = list(range(len(heard) + 1))
    for number, word in enumerate(said, 1):
        above, row = row, [number]
        for index, other in enumerate(heard):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[index] + 1))
    return row[-1]
