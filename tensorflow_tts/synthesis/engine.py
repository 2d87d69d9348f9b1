"""Running a voice's two models over pieces of text."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from tensorflow_tts.synthesis.backend import Backend, check_pair, run_one
from tensorflow_tts.synthesis.delivery import Delivery
from tensorflow_tts.synthesis.reading import Piece
from tensorflow_tts.synthesis.speech import Speech, TimedPhoneme, TimedWord
from tensorflow_tts.synthesis.vocoding import reconstruct, vocode

_log = logging.getLogger(__name__)


class Engine:
    """An acoustic model with a vocoder or Griffin-Lim. It keeps no state between requests."""

    def __init__(self, acoustic: Backend, vocoder: Backend | None) -> None:
        self.acoustic, self.vocoder = acoustic, vocoder
        self.vocabulary = check_pair(acoustic.info, vocoder.info if vocoder else None)
        self.features = acoustic.info.features

    def speak(self, pieces: Iterable[Piece], delivery: Delivery, *, live: bool) -> Iterator[Speech]:
        """Yield chunks of audio. Nothing is computed before it is asked for.

        For a `live` listener the first chunks are short, at the cost of more work on overlap.
        """
        rate, done, inputs = self.features.sample_rate, 0, delivery.inputs(self.acoustic.info)
        for piece in pieces:
            if silence := round(piece.pause * rate):
                yield Speech(np.zeros(silence, np.float32), rate)
                done += silence
            frames = run_one(self.acoustic, {"ids": piece.ids, **inputs})
            if frames.pop("cut", False):
                _log.warning(
                    "The model did not finish %r, and was cut off. Try another --seed, or train "
                    "the model further.",
                    " ".join(word.text for word in piece.pronunciation.words)[:60],
                )
            words = self._time_words(piece, frames.pop("durations"), done)
            end = done + len(frames["mel"]) * self.features.hop
            if self.vocoder:
                chunks = vocode(self.vocoder, frames, delivery.seed, hurry=live and not done)
            else:
                chunks = reconstruct(frames, self.features, delivery.seed)
            for audio in chunks:
                done += len(audio)
                begun = tuple(word for word in words if word.start < done / rate or done >= end)
                words = words[len(begun) :]
                yield Speech(np.clip(audio, -1, 1).astype(np.float32, copy=False), rate, begun)

    def _time_words(self, piece: Piece, durations: np.ndarray, offset: int) -> list[TimedWord]:
        samples = offset + self.features.hop * np.cumsum([0, *durations], dtype=np.int64)
        times, tokens = (samples / self.features.sample_rate).tolist(), piece.pronunciation.tokens
        return [
            TimedWord(
                word.text,
                times[word.start],
                times[word.end],
                tuple(
                    TimedPhoneme(tokens[index], times[index], times[index + 1])
                    for index in range(word.start, word.end)
                ),
            )
            for word in piece.pronunciation.words
        ]
