"""Whisper (Radford et al., 2022), for languages other than English and for punctuated text."""

from typing import Any

import numpy as np

from tensorflow_tts.audio.hypotheses import TimedTokens
from tensorflow_tts.audio.resampling import resample
from tensorflow_tts.core.errors import InputError, suggest

_RATE, _WINDOW_SECONDS, _FRAME_SECONDS = 16_000, 30, 0.02
# espeak-ng's codes, where they differ from Whisper's.
_ALIASES = {"cmn": "zh", "nb": "no"}
# Decoding that runs faster than any speech has fallen into a loop.
_MAX_TOKENS_PER_SECOND = 20
_SMOOTHING_FRAMES = 7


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
            raise InputError(
                f"{name} has no language {language!r}. {suggest(self._language, known)}"
            )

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

    def listen(self, audio: np.ndarray, sample_rate: int) -> TimedTokens:
        """Return the tokens of up to 30 seconds of audio, timed by the decoder's attention."""
        import torch

        seconds = len(audio) / sample_rate
        with torch.inference_mode():
            encoded = self._encode(resample(audio, sample_rate, _RATE))
            prompt = self._prompt(encoded)
            tokens = self._decode(encoded, prompt, seconds)
            probabilities, attention = self._force(encoded, prompt, tokens)
        texts = self._token_texts(tokens)
        attention = attention[:, : max(1, round(seconds / _FRAME_SECONDS))]
        # Punctuation has no sound, so it must not push the words around it.
        attention[[bool(text) and not any(map(str.isalnum, text)) for text in texts]] = 0
        times = (_monotonic_peaks(attention) + 0.5) * _FRAME_SECONDS
        return TimedTokens(np.array(texts, str), probabilities, times)

    def detect_language(self, audio: np.ndarray, sample_rate: int) -> str:
        """Return the language of some speech, and keep to it from now on."""
        import torch

        with torch.inference_mode():
            self._language = self._detect(self._encode(resample(audio, sample_rate, _RATE)))
        return self._language

    def _encode(self, audio: np.ndarray) -> Any:
        features = self._processor(audio, sampling_rate=_RATE, return_tensors="pt").input_features
        return self._model.get_encoder()(features)

    def _detect(self, encoded: Any) -> str:
        if not self._languages:
            return "en"
        token = int(self._model.detect_language(encoder_outputs=encoded))
        return next(code for code, number in self._languages.items() if number == token)

    def _prompt(self, encoded: Any) -> list[int]:
        start = [self._config.decoder_start_token_id]
        if self._languages:
            language = self._languages[self._language or self._detect(encoded)]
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

    def _force(
        self, encoded: Any, prompt: list[int], tokens: list[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each token's probability, and its attention as `[tokens, frames]`."""
        import torch

        if not (heads := getattr(self._config, "alignment_heads", None)):
            raise InputError(
                f"{self._model.name_or_path} cannot time its words. Copy alignment_heads into its "
                "generation_config.json from the Whisper model that it was tuned from."
            )
        # Only this slower kernel returns the attention weights.
        self._model.set_attn_implementation("eager")
        output = self._model(
            encoder_outputs=encoded,
            decoder_input_ids=torch.tensor([prompt + tokens]),
            output_attentions=True,
            use_cache=False,
        )
        self._model.set_attn_implementation("sdpa")
        # The step that predicts a token is the one that attends to its sound.
        steps = slice(len(prompt) - 1, -1)
        probabilities = output.logits[0, steps].softmax(-1).numpy()[range(len(tokens)), tokens]
        weights = [output.cross_attentions[layer][0, head, steps] for layer, head in heads]
        return probabilities, torch.stack(weights).mean(0).numpy()

    def _token_texts(self, tokens: list[int]) -> list[str]:
        """Give a character whose bytes span several tokens to the last of them."""
        texts, pending = [], []
        for token in tokens:
            pending.append(token)
            text = self._processor.tokenizer.decode(pending)
            texts.append("" if text.endswith("\ufffd") else text.replace("\ufffd", ""))
            if texts[-1]:
                pending = []
        return texts


def _monotonic_peaks(attention: np.ndarray) -> np.ndarray:
    """Return a frame for each token, in order, such that their summed attention is greatest."""
    kernel, margin = np.hanning(_SMOOTHING_FRAMES + 2), _SMOOTHING_FRAMES // 2 + 1
    scores = [np.zeros(attention.shape[1])]
    for row in attention:
        scores.append(np.convolve(row, kernel)[margin:-margin] + np.maximum.accumulate(scores[-1]))
    frames = [attention.shape[1]]
    for score in scores[:0:-1]:
        frames.append(int(score[: frames[-1] + 1].argmax()))
    return np.array(frames[:0:-1], np.float32)
