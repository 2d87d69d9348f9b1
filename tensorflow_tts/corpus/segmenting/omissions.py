"""Accounting for the speech and the text that went into no clip."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from tensorflow_tts.corpus.segmenting.matching import MISREAD, NOT_IN_TEXT, RETAKE, MatchedWord
from tensorflow_tts.corpus.segmenting.results import Omission
from tensorflow_tts.corpus.segmenting.script import ScriptWord

# A shorter sound without words is a breath or a click, which nobody misses.
_LEAST_NOISE_SECONDS = 1.0
_MAX_WORDS_QUOTED, _MAX_HOLE, _LEAST_SHARE = 100, 5, 0.2


def written(script: Sequence[ScriptWord], numbers: Iterable[int | None]) -> str:
    """Return some words of the text as they are written."""
    return "".join(script[number].text for number in numbers if number is not None).strip()


class OmissionList:
    """The omissions from one text, which several recordings may share."""

    def __init__(self, script: Sequence[ScriptWord]) -> None:
        self._script = script
        self._read: dict[int, tuple[str, float]] = {}

    def unused_speech(
        self, name: str, spoken: Sequence[MatchedWord], clips: Iterable[range]
    ) -> Iterator[Omission]:
        """Yield each stretch of a recording that lies between clips."""
        used = set(itertools.chain.from_iterable(clips))
        for is_used, group in itertools.groupby(range(len(spoken)), used.__contains__):
            places = list(group)
            words = [spoken[place] for place in places]
            start, end = max(0.0, words[0].start), max(0.0, words[-1].end)
            numbers = [word.number for word in words if word.number is not None]
            if not is_used:
                # An opening or an aside may happen to quote a few words of the text.
                is_aside = len(numbers) < _LEAST_SHARE * len(words)
                around = (places[0] - 1, places[-1] + 1)
                before, after = (spoken[n].number if n in used else None for n in around)
                numbers = [] if is_aside else list(_without_holes([before, *numbers, after]))
            ends = {word.number: word.end for word in words}
            self._read |= {number: (name, ends.get(number, end)) for number in numbers}
            heard = " ".join("".join(word.heard for word in words).split())
            if not is_used and (numbers or heard or end - start >= _LEAST_NOISE_SECONDS):
                reason = _reason(words, numbers, heard)
                text = written(self._script, numbers)
                yield Omission(name, round(start, 2), round(end, 2), reason, text, heard)

    def unread_text(self, name: str) -> Iterator[Omission]:
        """Yield each passage that was in no recording. `name` is the first recording's."""
        for is_read, group in itertools.groupby(range(len(self._script)), self._read.__contains__):
            if not is_read:
                numbers = list(group)
                recording, time = self._read.get(numbers[0] - 1, (name, 0.0))
                text = written(self._script, numbers[:_MAX_WORDS_QUOTED])
                text += " ..." if len(numbers) > _MAX_WORDS_QUOTED else ""
                yield Omission(recording, round(time, 2), round(time, 2), "not_read", text)


def _without_holes(numbers: Sequence[int | None]) -> Iterator[int]:
    """Return the words between two clips' words, with the few that a misreading replaced."""
    for place, (before, number) in enumerate(itertools.pairwise(numbers), 1):
        if before is not None and number is not None and number - before <= _MAX_HOLE:
            yield from range(before + 1, number)
        if number is not None and place < len(numbers) - 1:
            yield number


def _reason(words: Sequence[MatchedWord], numbers: Sequence[int], heard: str) -> str:
    """Say why a stretch is in no clip. `numbers` are those of the text that it concerns."""
    if not numbers:
        return NOT_IN_TEXT if heard else "not_words"
    faults = {word.fault for word in words if word.heard or word.number is not None}
    if RETAKE in faults:
        return RETAKE
    read = [word.number for word in words if word.number is not None]
    is_whole = read == list(range(numbers[0], numbers[-1] + 1))
    return "no_pause" if is_whole and not any(faults) else MISREAD
