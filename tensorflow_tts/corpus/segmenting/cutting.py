"""Grouping words into clips that begin and end in pauses, by dynamic programming."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from tensorflow_tts.corpus.segmenting.matching import MISREAD, MatchedWord
from tensorflow_tts.corpus.segmenting.pauses import Pauses, Span
from tensorflow_tts.corpus.segmenting.script import Boundary, ScriptWord

# Clips should last from the first of these to the second, in seconds, and must be within `_LIMITS`.
_PREFERRED, _LIMITS = (2.0, 12.0), (0.8, 14.0)
# The score of a set of clips. Costs are for each end of a clip, and for each second of bad length.
_WORD_GAIN, _LENGTH_COST, _PAUSE_GAIN = 2.0, 4.0, 0.6
_CUT_COSTS = {Boundary.SENTENCE: -0.1, Boundary.CLAUSE: 0.9, Boundary.WORD: 3.0}
# Shorter silences also occur inside words, before a stop consonant.
_SURE_PAUSE = 0.15
_LEAST_PAUSES = {Boundary.SENTENCE: 0.06, Boundary.CLAUSE: _SURE_PAUSE, Boundary.WORD: 0.2}
_LONGEST_INNER_PAUSE = 2.0
# How long a word may sound before its first letter and after its last. More is some other sound.
_LONGEST_HEAD, _LONGEST_TAIL, _LONGEST_NOISE = 0.5, 0.7, 0.3
# The part of a pause that a clip keeps, for weak sounds that the noise hides. It keeps less where
# it would otherwise begin or end in a breath.
_HEAD_MARGIN, _TAIL_MARGIN, _LEAST_MARGIN = 0.15, 0.2, 0.06
# More words than this that were not heard were skipped. A longer word cannot be mumbled unheard.
_FEW_WORDS, _FEW_LETTERS = 3, 3
# Even the shortest word takes this long between a pause and the next word's first letter. Before a
# pause there is no such limit, since a last word may fade out.
_SHORTEST_WORD = 0.11
# Recognisers often pass over "ah", "oh" and "hm".
_INTERJECTION = re.compile("[aeou]+h+|h+[am]+|o")
# Text that is denser than any speech was made up by the recogniser, as Whisper does in silence.
_MAX_LETTERS_A_SECOND = 40


@dataclass(frozen=True)
class _Gap:
    """What lies between two words: where a clip would end and start there, and at what cost."""

    end: float = 0.0
    start: float = 0.0
    end_cost: float = inf
    start_cost: float = inf
    can_join: bool = False


def add_noises(
    spoken: Sequence[MatchedWord], script: Sequence[ScriptWord], pauses: Pauses
) -> list[MatchedWord]:
    """Add sounds that the recogniser passed over, such as a cough, or a retake for Whisper.

    A short one is the text's interjection, if just that is missing there.
    """
    result = []
    for before, after in itertools.pairwise(_with_edges(spoken, pauses)):
        sure = [p for p in pauses.within(before.end, after.start) if p.seconds >= _SURE_PAUSE]
        if len(sure) > 1 and pauses.sound(sure[0].end, sure[-1].start) > _LONGEST_NOISE:
            sound = MatchedWord(sure[0].end, sure[-1].start)
            if (
                before.number is not None
                and after.number == before.number + 2
                and _INTERJECTION.fullmatch(script[before.number + 1].letters)
                and sound.end - sound.start <= _LONGEST_TAIL
            ):
                sound = replace(sound, number=before.number + 1, fault=None)
            result.append(sound)
        result.append(after)
    return result[:-1]


def choose_clips(
    spoken: Sequence[MatchedWord], script: Sequence[ScriptWord], pauses: Pauses
) -> list[tuple[range, Span]]:
    """Return the places in `spoken` of each clip's words, and its times."""
    pairs = itertools.pairwise(_with_edges(spoken, pauses))
    unsafe = _beside_unheard_words(spoken, script)
    gaps = [_gap(before, after, script, pauses, unsafe) for before, after in pairs]
    # For the first n words: the best score, and where the clip starts that ends there, if any.
    best: list[tuple[float, int | None]] = [(0.0, None)]
    for stop in range(1, len(gaps)):
        options: list[tuple[float, int | None]] = [(best[-1][0], None)]
        options += [(best[n][0] + gain, n) for n, gain in _clips_to(stop, spoken, gaps)]
        best.append(max(options, key=lambda option: option[0]))
    clips, stop = [], len(spoken)
    while stop:
        if (first := best[stop][1]) is None:
            stop -= 1
        else:
            span = Span(max(0.0, gaps[first].start), min(pauses.seconds, gaps[stop].end))
            words = [script[w.number] for w in spoken[first:stop] if w.number is not None]
            if sum(len(w.letters) for w in words) <= _MAX_LETTERS_A_SECOND * pauses.sound(*span):
                clips.append((range(first, stop), span))
            stop = first
    return clips[::-1]


def _clips_to(
    stop: int, spoken: Sequence[MatchedWord], gaps: Sequence[_Gap]
) -> Iterator[tuple[int, float]]:
    """Yield the first word and the gain of each clip that could end before word `stop`."""
    for first in reversed(range(stop if gaps[stop].end_cost < inf else 0)):
        word, gap = spoken[first], gaps[first]
        if word.fault or gaps[stop].end - word.start > _LIMITS[1]:
            return
        seconds = gaps[stop].end - gap.start
        if gap.start_cost < inf and seconds >= _LIMITS[0]:
            excess = max(_PREFERRED[0] - seconds, seconds - _PREFERRED[1], 0)
            cost = gap.start_cost + gaps[stop].end_cost + _LENGTH_COST * excess
            yield first, _WORD_GAIN * (stop - first) - cost
        if not gap.can_join:
            return


def _gap(
    before: MatchedWord,
    after: MatchedWord,
    script: Sequence[ScriptWord],
    pauses: Pauses,
    unsafe: set[int],
) -> _Gap:
    follows = before.number is not None and after.number == before.number + 1
    sound = pauses.sound(before.end, after.start)
    can_join = (
        follows
        and sound <= _LONGEST_HEAD + _LONGEST_TAIL
        and after.start - before.end - sound <= _LONGEST_INNER_PAUSE
    )
    found = pauses.within(before.end, after.start)
    if not (found and before.is_located and after.is_located):
        return _Gap(can_join=can_join)
    sure = [pause for pause in found if pause.seconds >= _SURE_PAUSE]
    first, last = (sure[0], sure[-1]) if sure else (max(found, key=lambda p: p.seconds),) * 2

    def cost(number: int | None, pause: Span, has_room: bool = True) -> float:
        boundary = Boundary.SENTENCE if number is None or number < 0 else script[number].boundary
        if pause.seconds < _LEAST_PAUSES[boundary] or not (sure or follows):
            return inf
        if boundary == Boundary.WORD and number in unsafe and has_room:
            return inf
        return _CUT_COSTS[boundary] - _PAUSE_GAIN * min(pause.seconds, _LONGEST_INNER_PAUSE)

    share = _TAIL_MARGIN / (_HEAD_MARGIN + _TAIL_MARGIN)
    trail = min(_TAIL_MARGIN, share * first.seconds)
    lead = min(_HEAD_MARGIN, (1 - share) * last.seconds)
    tail, head = first.start - before.end, after.start - last.end
    previous = None if after.number is None else after.number - 1
    return _Gap(
        end=pauses.quietest(first.start + trail, first.start + min(trail, _LEAST_MARGIN)),
        start=pauses.quietest(last.end - lead, last.end - min(lead, _LEAST_MARGIN)),
        end_cost=cost(before.number, first) if tail <= _LONGEST_TAIL else inf,
        start_cost=cost(previous, last, head >= _SHORTEST_WORD) if head <= _LONGEST_HEAD else inf,
        can_join=can_join,
    )


def _beside_unheard_words(spoken: Sequence[MatchedWord], script: Sequence[ScriptWord]) -> set[int]:
    """Return the words after which a cut could leave a mumbled short word at a clip's edge."""
    numbers = (word.number for word in spoken if word.number is not None and word.fault != MISREAD)
    heard = sorted({-1, len(script), *numbers})
    unsafe = set()
    for before, after in itertools.pairwise(heard):
        if 0 < after - before - 1 <= _FEW_WORDS:
            sides = {before: script[before + 1], after - 1: script[after - 1]}
            unsafe |= {cut for cut, word in sides.items() if len(word.letters) <= _FEW_LETTERS}
    return unsafe


def _with_edges(spoken: Sequence[MatchedWord], pauses: Pauses) -> list[MatchedWord]:
    return [MatchedWord(-1, -1), *spoken, MatchedWord(pauses.seconds + 1, pauses.seconds + 1)]
