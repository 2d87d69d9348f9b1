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
from tensorflow_tts.preprocessing.timing import TimingError, TokenTimes
from tensorflow_tts.text.tokens import SPACE, is_pause

# What an aligner writes for a word that its dictionary lacks.
UNKNOWN_WORD_LABELS = {"spn", "<spn>", "<unk>"}

_PAUSE_LABELS = {"", "sp", "sil", "pau", "<eps>", "<sil>"}
# Gaps shorter than this many seconds come from rounded times.
_NO_GAP = 0.002
# Two dictionaries agree on far more of a sentence's phones than this. Two sentences agree on fewer.
_MIN_AGREEMENT = 0.55
# The most phones that one unknown word, such as a long number, can stand for.
_MAX_WORD_PHONES = 60
# Past this many guessed phones, and past half of them, the clip was not really aligned.
_MAX_GUESSED_PHONES = 30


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
) -> TokenTimes:
    """Put the pause tokens of `expected`, the front end's tokens, among a grid's `phones`."""
    sounds: list[str] = []
    pauses: dict[int, list[str]] = {}
    for token in expected:
        if is_pause(token):
            pauses.setdefault(len(sounds), []).append(token)
        else:
            sounds.append(token)
    if any(phone.label.lower() in UNKNOWN_WORD_LABELS for phone in phones):
        phones = _fill_unknown_words(file, phones, sounds, list(pauses))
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
    return TokenTimes(file, tuple(tokens), np.maximum.accumulate(edges), in_seconds=True)


def _fill_unknown_words(
    file: str, phones: Sequence[Interval], sounds: list[str], word_edges: list[int]
) -> list[Interval]:
    """Replace each `spn` by the front end's phones at that place, in equal shares of its time."""
    filled: list[Interval] = []
    guessed = 0
    for phone, span in zip(phones, _align(phones, sounds, word_edges), strict=True):
        if phone.label.lower() in UNKNOWN_WORD_LABELS:
            # One that stands for no word is a noise, and its time becomes a pause.
            times = np.linspace(phone.start, phone.end, len(sounds[span]) + 1).tolist()
            filled += map(Interval, times, times[1:], sounds[span])
            guessed += len(sounds[span])
        else:
            filled.append(phone)
    if guessed > max(_MAX_GUESSED_PHONES, len(sounds) / 2):
        raise TimingError(
            "durations_unknown_labels",
            f"Most of {file} is `spn`, so the aligner's dictionary lacks most of its words.",
        )
    return filled


def _align(phones: Sequence[Interval], sounds: list[str], word_edges: list[int]) -> list[slice]:
    """Give each of a grid's phones its span of `sounds`, by least edit distance.

    An unknown word matches any sounds. It prefers whole words, and as many sounds as fit its time.
    """
    names = np.array([sound.rstrip("012") for sound in [*sounds, ""]])
    ends, lengths = np.arange(len(names)), np.arange(_MAX_WORD_PHONES + 1)[:, None]
    starts = np.maximum(ends - lengths, 0)
    inside_word = np.where(np.isin(ends, word_edges), 0, 1.5)
    pace = len(sounds) / max(sum(phone.end - phone.start for phone in phones), _NO_GAP)
    costs, best_lengths = ends.astype(float), []
    for phone in phones:
        if phone.label.lower() in UNKNOWN_WORD_LABELS:
            misfit = abs(lengths - pace * (phone.end - phone.start))
            step = inside_word[starts] + inside_word + 0.2 * misfit
        else:
            step = abs(lengths - 1) + (lengths > 0) * (names != phone.label.rstrip("012"))[starts]
        totals = np.where(lengths <= ends, costs[starts] + step, np.inf)
        costs = totals.min(axis=0)
        best_lengths.append(totals.argmin(axis=0).astype(np.uint8))
    spans, end = [], len(sounds)
    for best in reversed(best_lengths):
        spans.append(slice(end - int(best[end]), end))
        end = spans[-1].start
    return spans[::-1]


def _matches(file: str, sounds: list[str], labels: list[str]) -> list[tuple[int, int]]:
    """Return the index pairs at which two readings agree, between one before and one after both."""
    ours, theirs = ([name.rstrip("012") for name in names] for names in (sounds, labels))
    matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
    # A word or two can differ wholly between dictionaries, so a few phones prove nothing.
    if not labels or (matcher.ratio() < _MIN_AGREEMENT and len(sounds) + len(labels) > 16):
        raise TimingError(
            "durations_other_text",
            f"Only {matcher.ratio():.0%} of the phones in {file} agree with the transcript. "
            "Check that it was aligned with this text.",
        )
    pairs = [(a + i, b + i) for a, b, size in matcher.get_matching_blocks() for i in range(size)]
    return [(-1, -1), *pairs, (len(sounds), len(labels))]
