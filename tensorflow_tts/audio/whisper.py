"""Whisper (Radford et al., 2022), for languages other than English and for punctuated text."""

from typing import Any

import numpy as np

from tensorflow_tts.audio.reading import resample
from tensorflow_tts.core.errors import InputError, suggest

_RATE, _WINDOW_SECONDS = 16_000, 30
# espeak-ng's codes, where they differ from Whisper's.
_ALIASES = {"cmn": "zh", "nb": "no"}
# Decoding that runs faster than any speech has fallen into a loop.
_MAX_TOKENS_PER_SECOND = 20


class Whisper:
    """A Whisper model from the Hugging Face hub or a folder, in this process."""

    def __init__(self, name: str, language: str | None) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self._processor: Any = WhisperProcessor.from_pretrained(name)
        model: Any = WhisperForConditionalGeneration.from_pretrained(name, use_safetensors=True)
        self._model, self._config = model.float().eval(), model.generation_config
        # A model for English alone has no language tokens.
        tokens = getattr(self._config, "lang_to_id", None) or {}
        self._languages = {token.strip("<|>"): number for token, number in tokens.items()}
        self._language = _ALIASES.get(language or "", language)
        if self._language and self._language not in (known := self._languages or ["en"]):
            raise InputError(f"{name} has no language {language!r}. {suggest(language, known)}")

    def transcribe(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the text of mono audio, with capitals, punctuation and digits."""
        import torch

        audio = resample(audio, sample_rate, _RATE)
        texts = []
        for window in np.array_split(audio, max(1, -(-len(audio) // (_WINDOW_SECONDS * _RATE)))):
            with torch.inference_mode():
                encoded = self._encode(window)
                tokens = self._decode(encoded, self._prompt(encoded), len(window) / _RATE)
            texts.append(self._processor.tokenizer.decode(tokens).strip())
        return " ".join(texts)

    def _encode(self, audio: np.ndarray) -> Any:
        features = self._processor(audio, sampling_rate=_RATE, return_tensors="pt").input_features
        return self._model.get_encoder()(features)

    def _prompt(self, encoded: Any) -> list[int]:
        import torch

        start = [self._config.decoder_start_token_id]
        if self._languages:
            language = self._languages.get(self._language or "")
            if language is None:
                output = self._model(
                    encoder_outputs=encoded, decoder_input_ids=torch.tensor([start])
                )
                language = max(self._languages.values(), key=output.logits[0, -1].__getitem__)
            start += [language, self._config.task_to_id["transcribe"]]
        return [*start, self._config.no_timestamps_token_id]

    def _decode(self, encoded: Any, prompt: list[int], seconds: float) -> list[int]:
        """Return the text tokens of greedy decoding."""
        tokenizer = self._processor.tokenizer
        task = {"language": tokenizer.convert_ids_to_tokens(prompt[1]), "task": "transcribe"}
        room = self._model.config.max_target_positions - len(prompt) - 1
        tokens = self._model.generate(
            encoder_outputs=encoded,
            max_new_tokens=min(room, 10 + round(_MAX_TOKENS_PER_SECOND * seconds)),
            force_unique_generate_call=True,
            **(task if self._languages else {}),
        )
        # The special tokens follow the end token in the vocabulary.
        return [token for token in tokens[0].tolist() if token < tokenizer.eos_token_id]
