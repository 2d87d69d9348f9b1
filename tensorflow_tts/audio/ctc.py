"""A recogniser trained with CTC, such as wav2vec 2.0, which hears letters frame by frame."""

from typing import Any

import numpy as np

from tensorflow_tts.audio.hypotheses import Emissions
from tensorflow_tts.audio.resampling import resample

# Silence is added at both ends, because the model drops sounds at the very edge of a clip.
_MARGIN_SECONDS = 0.2


class CtcModel:
    """A CTC model from the Hugging Face hub or a folder, in this process."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModelForCTC, AutoProcessor

        self._processor = AutoProcessor.from_pretrained(name)
        self._model = AutoModelForCTC.from_pretrained(name, use_safetensors=True).eval()

    def transcribe(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the text of mono audio, without punctuation or digits, in the model's own case."""
        return self._processor.batch_decode(self._logits(audio, sample_rate).argmax(-1))[0]

    def listen(self, audio: np.ndarray, sample_rate: int) -> Emissions:
        """Return the probability of each letter in each frame."""
        log_probs = self._logits(audio, sample_rate)[0].log_softmax(-1).numpy()
        tokenizer = self._processor.tokenizer
        meanings = dict.fromkeys([None, *tokenizer.all_special_tokens], "")
        meanings[getattr(tokenizer, "word_delimiter_token", "|")] = " "
        tokens = tokenizer.convert_ids_to_tokens(list(range(log_probs.shape[1])))
        step = (len(audio) / sample_rate + 2 * _MARGIN_SECONDS) / len(log_probs)
        return Emissions(
            symbols=np.array([meanings.get(token, token) for token in tokens]),
            log_probs=log_probs.astype(np.float16),
            times=(np.arange(len(log_probs), dtype=np.float32) + 0.5) * step - _MARGIN_SECONDS,
        )

    def detect_language(self, audio: np.ndarray, sample_rate: int) -> None:
        """A CTC model cannot tell the language."""

    def _logits(self, audio: np.ndarray, sample_rate: int) -> Any:
        import torch

        rate = self._processor.feature_extractor.sampling_rate
        audio = np.pad(resample(audio, sample_rate, rate), round(_MARGIN_SECONDS * rate))
        with torch.inference_mode():
            inputs = self._processor(audio, sampling_rate=rate, return_tensors="pt")
            return self._model(**inputs).logits
