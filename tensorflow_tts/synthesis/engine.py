"""Running a voice's two models over utterances."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from tensorflow_tts.synthesis.backend import Backend, check_pair, run_one
from tensorflow_tts.synthesis.chunking import Utterance
from tensorflow_tts.synthesis.mastering import master
from tensorflow_tts.synthesis.options import SynthesisOptions
from tensorflow_tts.synthesis.speech import Speech, TimedPhoneme, TimedWord
from tensorflow_tts.synthesis.vocoding import reconstruct, vocode

_log = logging.getLogger(__name__)


class Engine:
    """An acoustic model with a vocoder or Griffin-Lim, or the halves of an end-to-end model.

    It keeps no state between requests.
    """

    def __init__(self, acoustic: Backend, vocoder: Backend | None) -> None:
        self.acoustic, self.vocoder = acoustic, vocoder
        self.vocabulary = check_pair(acoustic.info, vocoder.info if vocoder else None)
        self.features = acoustic.info.features

    def speak(
        self, utterances: Iterable[Utterance], options: SynthesisOptions, *, live: bool
    ) -> Iterator[Speech]:
        """Yield chunks of audio. Nothing is computed before it is asked for.

        With `live`, the first chunks are short. That lowers latency, and recomputes more overlap.
        """
        rate, done, inputs = self.features.sample_rate, 0, options.inputs(self.acoustic.info)
        for utterance in utterances:
            if silence := round(utterance.pause * rate):
                yield Speech(np.zeros(silence, np.float32), rate)
                done += silence
            frames = run_one(self.acoustic, {"ids": utterance.ids, **inputs})
            if frames.pop("cut", False):
                _log.warning(
                    "The model did not finish %r, and was cut off. Try another --seed, or train "
                    "the model further.",
                    " ".join(word.text for word in utterance.pronunciation.words)[:60],
                )
            words = self._time_words(utterance, frames.pop("durations"), done)
            length = len(frames[self.acoustic.info.main_output]) * self.features.hop
            end = done + length
            if self.vocoder:
                chunks = vocode(self.vocoder, frames, options.seed, low_latency=live and not done)
            else:
                chunks = reconstruct(frames, self.features, options.seed)
            for audio in master(chunks, length, rate):
                done += len(audio)
                begun = tuple(word for word in words if word.start < done / rate or done >= end)
                words = words[len(begun) :]
                yield Speech(audio, rate, begun)

    def _time_words(
        self, utterance: Utterance, durations: np.ndarray, offset: int
    ) -> list[TimedWord]:
        samples = offset + self.features.hop * np.cumsum([0, *durations], dtype=np.int64)
        times = (samples / self.features.sample_rate).tolist()
        words = []
        for word in utterance.pronunciation.words:
            edges = [times[edge] for edge in word.edges]
            phonemes = tuple(map(TimedPhoneme, word.phonemes, edges, edges[1:]))
            words.append(TimedWord(word.text, edges[0], edges[-1], phonemes))
        return words
