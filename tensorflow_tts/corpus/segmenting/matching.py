"""Which words of the text were read, when, and whether they were read as written."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tensorflow_tts.corpus.segmenting.alignment import GARBAGE, align
from tensorflow_tts.corpus.segmenting.anchoring import ScriptIndex
from tensorflow_tts.corpus.segmenting.evidence import BLANK, Evidence, HeardWord
from tensorflow_tts.corpus.segmenting.script import ScriptWord, spell
from tensorflow_tts.corpus.segmenting.verification import is_as_written

NOT_IN_TEXT, MISREAD, RETAKE = "not_in_text", "misread", "retake"

# A retake comes this soon, and has this many words in a row. Anything less may be a quotation.
_RETAKE_SECONDS, _RETAKE_WORDS = 40.0, 4
# About as many words as are read in that time.
_LONGEST_RETAKE = 120


@dataclass(frozen=True, slots=True)
class MatchedWord:
    """A word of the text as it was read, or a stretch of other sound.

    Attributes:
        start: The time of its first letter, which is a little after its sound begins.
        end: The time of its last letter.
        number: Its place in the text, or None for other sound.
        heard: What the recogniser made of it.
        fault: Why no clip may hold it.
        is_located: Whether enough of it was heard to tell on which side of a pause it lies.
        confidence: How sure the recogniser was of what it heard.
    """

    start: float
    end: float
    number: int | None = None
    heard: str = ""
    fault: str | None = NOT_IN_TEXT
    is_located: bool = True
    confidence: float = 1.0


@dataclass
class _Overlap:
    """Written and heard words that share frames. Mostly it is one of each.

    Attributes:
        written: For each word's number, the frames of its letters.
    """

    first_frame: int
    stop_frame: int
    written: dict[int, np.ndarray] = field(default_factory=dict)
    heard: list[HeardWord] = field(default_factory=list)


def match_words(
    windows: Iterable[Evidence], index: ScriptIndex, language: str
) -> list[MatchedWord]:
    """Return everything that was heard in a recording's windows, in order of time."""
    spoken: list[MatchedWord] = []
    expected = 0
    for evidence in windows:
        numbers = index.candidates(spell(evidence.text), expected)
        if not (evidence.words and len(numbers)):
            continue
        spellings = [index.words[number].letters for number in numbers]
        words, is_letter, costs = align(evidence, spellings, numbers, expected)
        for overlap in _overlaps(evidence, words, is_letter):
            cost = costs[overlap.first_frame : overlap.stop_frame].sum()
            letters = [index.words[number].letters for number in overlap.written]
            heard = [spell(word.text) for word in overlap.heard]
            is_right = is_as_written(letters, heard, cost, language)
            if not overlap.written and not is_right:
                spoken.append(_as_heard(overlap, evidence))
            # A word that the reader left out has no time.
            elif overlap.written and (overlap.heard or is_right):
                spoken += _as_written(overlap, evidence, costs, is_right)
                expected = max(overlap.written) + 1
    return spoken


def mark_retakes(spoken: list[MatchedWord], script: Sequence[ScriptWord]) -> list[MatchedWord]:
    """Mark the words that are soon read again, since a reader's last take is the good one."""
    marked = list(spoken)
    last_take: dict[int, int] = {}
    places = ((place, word.number) for place, word in enumerate(spoken) if word.number is not None)
    previous: list[int] = []
    for _, group in itertools.groupby(places, lambda pair: pair[1] - pair[0]):
        run = list(group)
        numbers = [number for _, number in run]
        # In a text that repeats itself, the second take may have been matched to another copy.
        copies = dict(zip(numbers, _repeated_end(previous, numbers, script), strict=False))
        for place, number in run:
            earlier = last_take.get(copies.get(number, number))
            if (
                earlier is not None
                and len(run) >= _RETAKE_WORDS
                and spoken[place].start - spoken[earlier].start < _RETAKE_SECONDS
            ):
                marked[earlier] = replace(spoken[earlier], fault=RETAKE)
            last_take[number] = place
        previous = numbers
    return marked


def _repeated_end(before: list[int], after: list[int], script: Sequence[ScriptWord]) -> list[int]:
    """Return the last words before a jump in the text, as far as those after it spell the same."""
    if not before or after[0] == before[-1] + 1:
        return []
    end, start = (
        [script[number].letters for number in words]
        for words in (before[-_LONGEST_RETAKE:], after[:_LONGEST_RETAKE])
    )
    sizes = (size for size in range(len(end), 0, -1) if end[-size:] == start[:size])
    return before[len(before) - next(sizes, 0) :]


def _overlaps(evidence: Evidence, numbers: np.ndarray, is_letter: np.ndarray) -> list[_Overlap]:
    """Pair the words of an alignment, given as a number for each frame, with the heard words."""
    parts = [_Overlap(word.first_frame, word.stop_frame, heard=[word]) for word in evidence.words]
    for frames in np.split(np.arange(len(numbers)), np.flatnonzero(np.diff(numbers)) + 1):
        if numbers[frames[0]] != GARBAGE:
            own = frames[is_letter[frames]]
            parts.append(_Overlap(own[0], own[-1] + 1, written={int(numbers[own[0]]): own}))
    merged: list[_Overlap] = []
    for part in sorted(parts, key=lambda part: part.first_frame):
        if merged and part.first_frame < (last := merged[-1]).stop_frame:
            last.stop_frame = max(last.stop_frame, part.stop_frame)
            last.written |= part.written
            last.heard += part.heard
        else:
            merged.append(part)
    return merged


def _as_heard(overlap: _Overlap, evidence: Evidence) -> MatchedWord:
    """Describe speech that is not in the text. With no heard word, use the aligned frames."""
    first, stop = overlap.first_frame, overlap.stop_frame
    if overlap.heard:
        first, stop = overlap.heard[0].first_frame, overlap.heard[-1].stop_frame
    return MatchedWord(
        start=float(evidence.times[first]),
        end=float(evidence.times[stop - 1]),
        heard="".join(word.text for word in overlap.heard),
        confidence=min((word.confidence for word in overlap.heard), default=1.0),
    )


def _as_written(
    overlap: _Overlap, evidence: Evidence, costs: np.ndarray, is_right: bool
) -> Iterator[MatchedWord]:
    whole, numbers = _as_heard(overlap, evidence), list(overlap.written)
    for number, frames in overlap.written.items():
        # Letters that were not heard may have been put anywhere in a pause.
        sounded = frames[evidence.costs[frames, BLANK] > 0]
        start, end = evidence.times[(sounded if len(sounded) else frames)[[0, -1]]].tolist()
        yield replace(
            whole,
            start=whole.start if number == numbers[0] else start,
            end=whole.end if number == numbers[-1] else end,
            number=number,
            heard=whole.heard if number == numbers[0] else "",
            fault=None if is_right else MISREAD,
            is_located=not is_right or bool((costs[sounded] == 0).any()),
        )
