"""An aligner's phones, arranged as the front end would arrange its own.

A model trained on a grid's phones is later given the front end's tokens. So the phones come from
the grid, and the spaces and punctuation between them from the front end's reading of the text.
"""

import bisect
import difflib
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from tensorflow_tts.core.errors import listing
from tensorflow_tts.preprocessing.textgrid import Interval, TextGrid
from tensorflow_tts.preprocessing.timing import Timing, TimingError
from tensorflow_tts.text.tokens import SPACE, is_pause

_PAUSE_LABELS = {"", "sp", "sil", "pau", "<eps>", "<sil>"}
# Gaps shorter than this many seconds come from rounded times.
_NO_GAP = 0.002
# Two dictionaries agree on far more of a sentence's phones, and two sentences on fewer.
_LEAST_AGREEMENT = 0.55


def spoken(grid: TextGrid, tier: str) -> list[Interval]:
    """Return the intervals of the `phones` or `words` tier that are not pauses, if it exists."""
    # MFA writes `phones`, or `speaker - phones` when a file has several speakers.
    names = [name for name in grid.tiers if re.search(rf"\b{tier[:-1]}s?$", name.lower())]
    if tier == "phones":
        names = names or list(grid.tiers)
        if len(names) != 1:
            found = listing(list(grid.tiers)) or "none"
            raise ValueError(f"it needs one interval tier named 'phones', and has {found}")
    return [
        Interval(start, end, unicodedata.normalize("NFC", label))
        for name in names[:1]
        for start, end, label in grid.tiers[name]
        if label.lower() not in _PAUSE_LABELS and not is_pause(label)
    ]


def grid_timing(
    file: str, grid: TextGrid, phones: Sequence[Interval], expected: Sequence[str]
) -> Timing:
    """Put the pause tokens of `expected`, the front end's tokens, among a grid's `phones`."""
    sounds: list[str] = []
    pauses: dict[int, list[str]] = {}
    for token in expected:
        if is_pause(token):
            pauses.setdefault(len(sounds), []).append(token)
        else:
            sounds.append(token)
    matches = _matches(file, sounds, [phone.label for phone in phones])

    # A place is the index of the phone that follows.
    silent = {i for i in range(1, len(phones)) if phones[i].start - phones[i - 1].end > _NO_GAP}
    starts = [phone.start for phone in phones]
    words = {bisect.bisect_left(starts, word.start - _NO_GAP) for word in spoken(grid, "words")}
    placed = {place: [SPACE] for place in silent}
    placed[0], placed[len(phones)] = pauses.pop(0), pauses.pop(len(sounds))
    for position, marks in pauses.items():
        after = bisect.bisect_left(matches, (position, 0))
        (left, low), (right, high) = matches[after - 1 : after + 1]
        guess = low + (position - left) * (high - low) / (right - left)
        place = min(
            range(low + 1, high + 1),
            key=lambda i: (i not in silent, i not in words, abs(i - guess)),
        )
        if placed.get(place, [SPACE]) == [SPACE]:
            placed[place] = marks

    tokens: list[str] = []
    edges = [0.0]
    for place, start in enumerate([*starts, grid.end]):
        marks = placed.get(place, [])
        # The silence goes to the last mark, so at the end to END and not to the full stop.
        edges += [edges[-1]] * (len(marks) - 1) + [start] * bool(marks)
        tokens += marks
        if place < len(phones):
            tokens.append(phones[place].label)
            edges.append(phones[place].end)
    return Timing(file, tuple(tokens), np.maximum.accumulate(edges), in_seconds=True)


def _matches(file: str, sounds: list[str], labels: list[str]) -> list[tuple[int, int]]:
    """Return the index pairs at which two readings agree, between one before and one after both."""
    ours, theirs = ([name.rstrip("012") for name in names] for names in (sounds, labels))
    matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
    # A word or two can differ wholly between dictionaries, so a few phones prove nothing.
    if not labels or (matcher.ratio() < _LEAST_AGREEMENT and len(sounds) + len(labels) > 16):
        raise TimingError(
            "durations_other_text",
            f"Only {matcher.ratio():.0%} of the phones in {file} agree with the transcript. "
            "Check that it was aligned with this text.",
        )
    pairs = [(a + i, b + i) for a, b, size in matcher.get_matching_blocks() for i in range(size)]
    return [(-1, -1), *pairs, (len(sounds), len(labels))]
