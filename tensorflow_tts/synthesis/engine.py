"""Running a voice's two models over utterances."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tensorflow_tts.audio.resampling import Resampler
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.chunking import Utterance
from tensorflow_tts.synthesis.forking import forking_between
from tensorflow_tts.synthesis.mastering import gain_for_loudness, master
from tensorflow_tts.synthesis.prosody import read_frames, volume_curve
from tensorflow_tts.synthesis.request import SynthesisRequest
from tensorflow_tts.synthesis.speech import Speech, TimedMark, TimedPhoneme, TimedWord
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
        self, utterances: Iterable[Utterance], request: SynthesisRequest, *, live: bool
    ) -> Iterator[Speech]:
        """Yield chunks of audio. Nothing is computed before it is asked for.

        With `live`, the first chunks are short. That lowers latency, and recomputes more overlap.
        """
        rate, new_rate, done = self.features.sample_rate, request.sample_rate, 0
        resampler = Resampler(rate, new_rate)
        # The wait for the next utterance may be long, so a fork is delayed only inside each one.
        for utterance in utterances:
            for chunk in forking_between(self._chunks(utterance, request, done, live)):
                done += len(chunk.audio)
                yield replace(chunk, audio=resampler.convert(chunk.audio), sample_rate=new_rate)
        if len(rest := resampler.finish()):
            yield Speech(rest, new_rate)

    def _chunks(
        self, utterance: Utterance, request: SynthesisRequest, offset: int, live: bool
    ) -> Iterator[Speech]:
        """Yield the pause before an utterance and its audio, which begin at sample `offset`."""
        rate, is_first = self.features.sample_rate, not offset
        if silence := round(utterance.pause * rate):
            yield Speech(np.zeros(silence, np.float32), rate)
        done = offset = offset + silence
        # A chapter begins with the silence that the model leaves before its first word.
        titles = (mark.chapter for _, mark in utterance.marks if mark.chapter is not None)
        chapters = tuple(TimedMark(title, offset / rate) for title in titles)
        if not utterance.ids:
            if marks := _time_marks(utterance, [offset / rate]):
                yield Speech(np.zeros(0, np.float32), rate, marks=marks)
            return
        options = request.options_of(utterance.sources[0].segment.speaker)
        frames = read_frames(self.acoustic, utterance, options, request)
        if frames.pop("cut", False):
            _log.warning(
                "The model did not finish %r, and was cut off. Try another --seed, or train "
                "the model further.",
                " ".join(word.text for word in utterance.pronunciation.words)[:60],
            )
        edges = self.features.hop * np.cumsum([0, *frames.pop("durations")], dtype=np.int64)
        words = _time_words(utterance, ((offset + edges) / rate).tolist())
        marks = _time_marks(utterance, [*(word.start for word in words), words[-1].end])
        length = len(frames[self.acoustic.info.main_output]) * self.features.hop
        # Loudness and volume need the whole utterance.
        curve = volume_curve(utterance, edges, rate)
        is_whole = curve is not None or request.loudness is not None
        if self.vocoder:
            chunks = vocode(self.vocoder, frames, options.seed, live and is_first and not is_whole)
        else:
            chunks = reconstruct(frames, self.features, options.seed)
        if is_whole:
            whole = np.concatenate(list(chunks))
            if request.loudness is not None:
                gain, shortfall = gain_for_loudness(whole, silence, rate, request.loudness)
                whole = gain * whole
                if shortfall > 1:
                    request.warn_once(
                        f"Some sentences cannot reach {request.loudness:g} LUFS without clipping, "
                        "and stay quieter. For an even level, give a lower loudness."
                    )
            chunks = iter([whole if curve is None else whole * np.resize(curve, len(whole))])
        for audio in master(chunks, length, rate):
            done += len(audio)
            now = np.inf if done >= offset + length else done / rate
            begun = tuple(word for word in words if word.start < now)
            passed = tuple(mark for mark in marks if mark.time < now)
            yield Speech(audio, rate, begun, passed, chapters)
            words, marks, chapters = words[len(begun) :], marks[len(passed) :], ()


def _time_words(utterance: Utterance, times: list[float]) -> list[TimedWord]:
    words = []
    for word, source in zip(utterance.pronunciation.words, utterance.sources, strict=True):
        edges = [times[edge] for edge in word.edges]
        words.append(
            TimedWord(
                word.text,
                edges[0],
                edges[-1],
                tuple(map(TimedPhoneme, word.phonemes, edges, edges[1:])),
                source_start=source.start,
                source_end=source.end,
                source_file=source.segment.file,
                written=source.written,
                ends_sentence=utterance.ends_sentence and source is utterance.sources[-1],
            )
        )
    return words


def _time_marks(utterance: Utterance, times: list[float]) -> tuple[TimedMark, ...]:
    marks = ((mark.mark, times[index]) for index, mark in utterance.marks)
    return tuple(TimedMark(name, time) for name, time in marks if name is not None)
