"""Validation of the corpus as a whole."""

import collections
import logging
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tensorflow_tts.core.errors import CorpusError, listing
from tensorflow_tts.corpus.rows import Facts, Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings

Kept = Sequence[tuple[Row, Facts]]

CLIPPED_SHARE = 0.01
RARE_CLIPS = 5

# Leaving these out is no sign that the corpus was misread.
_EXPECTED = ("duplicate", "mixed_speakers")
_ADVICE = {
    "unknown_symbols": "If the corpus is not in English, give its language with --language.",
    "bad_encoding": "Name the encoding with --encoding.",
    "column_count": "Name the columns with --columns, as in --columns id,speaker,text.",
}

_log = logging.getLogger(__name__)


def validate_corpus(kept: Kept, skipped: Sequence[Skip], settings: PrepareSettings) -> list[str]:
    """Raise `CorpusError` if the corpus cannot be used. Else log its warnings, and return them."""
    faults = [skip for skip in skipped if skip.reason not in _EXPECTED]
    if not kept or len(faults) > settings.corpus.max_skipped * (len(kept) + len(faults)):
        raise CorpusError(_describe_failure(len(kept), skipped))
    for notice in _notices(kept, settings):
        _log.info("%s", notice)
    warnings = list(_warnings(kept, settings))
    for warning in warnings:
        _log.warning("%s", warning)
    return warnings


def describe_symbols(counts: Mapping[str, int], limit: int = 8) -> str:
    """List symbols with their counts, and with the code points of those that could be mistaken."""
    described = []
    for symbol, count in counts.items():
        is_name = len(symbol) > 1 and symbol.isascii()
        points = "" if is_name else f" ({' '.join(f'U+{ord(c):04X}' for c in symbol)})"
        described.append(f"{symbol!r}{points} x{count}")
    return listing(described, limit)


def by_reason(skipped: Sequence[Skip]) -> dict[str, list[Skip]]:
    """Group skipped rows, with the commonest reason first."""
    groups = collections.defaultdict(list)
    for skip in skipped:
        groups[skip.reason].append(skip)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def describe_skips(skipped: Sequence[Skip], examples: int) -> list[str]:
    """Return lines that count the skipped rows by reason and show the first few of each."""
    lines = []
    for reason, group in by_reason(skipped).items():
        lines.append(f"  {reason}: {len(group):,}")
        lines += [
            f"    {s.file}, line {s.line}, {s.id!r:.60}: {s.detail}" for s in group[:examples]
        ]
    return lines


def count_symbols(kept: Kept) -> collections.Counter[str]:
    """Count the clips that each symbol is in."""
    return collections.Counter(symbol for _, facts in kept for symbol in facts.symbols.split())


def rare_symbols(kept: Kept) -> dict[str, int]:
    """Return the symbols that are in too few clips to be learned, rarest first."""
    least = min(RARE_CLIPS, max(2, len(kept) // 10))
    counts = sorted(count_symbols(kept).items(), key=lambda item: (item[1], item[0]))
    return {symbol: count for symbol, count in counts if count < least}


def _describe_failure(kept: int, skipped: Sequence[Skip]) -> str:
    lines = [f"Only {kept:,} of {kept + len(skipped):,} rows can be used. The others are skipped:"]
    if not kept:
        lines = [f"None of the {len(skipped):,} rows can be used:"]
    lines += describe_skips(skipped, examples=1)
    lines += [_ADVICE[reason] for reason in list(by_reason(skipped))[:1] if reason in _ADVICE]
    alternative = ", or go on without them with --set corpus.max_skipped=1" if kept else ""
    return "\n".join([*lines, f"Correct these rows{alternative}."])


def _notices(kept: Kept, settings: PrepareSettings) -> Iterator[str]:
    if removed := collections.Counter("".join(facts.removed for _, facts in kept)):
        marks = describe_symbols(dict(removed.most_common()))
        yield f"Marks that are not spoken were removed from the text: {marks}."
    if settings.text.resolved().frontend != "english":
        symbols = sorted(count_symbols(kept))
        shown = " ".join(symbols[:200]) + " ..." * (len(symbols) > 200)
        yield f"The corpus has {len(symbols):,} symbols: {shown}"
        if rare := rare_symbols(kept):
            yield f"Rare symbols, by number of clips: {describe_symbols(rare)}."
    if names := [row.id for row, facts in kept if facts.rescaled]:
        yield f"Rescaled, because samples lay outside -1 to 1: {listing(names)}."
    if names := [row.id for row, facts in kept if facts.one_channel]:
        yield f"One channel is used, because the channels cancel each other: {listing(names)}."


def _warnings(kept: Kept, settings: PrepareSettings) -> Iterator[str]:
    target = settings.features.sample_rate
    if low := [facts.sample_rate for _, facts in kept if facts.sample_rate < target]:
        rates = listing(sorted(set(low)))
        yield (
            f"{len(low):,} of {len(kept):,} clips have a sample rate of {rates} Hz, below the "
            f"target of {target} Hz, so the upper band, above {min(low) // 2} Hz, is empty. "
            "If the voice sounds dull, lower features.sample_rate and features.fmax."
        )
    clipped = sorted(
        ((facts.clipped, row.id) for row, facts in kept if facts.clipped >= CLIPPED_SHARE),
        reverse=True,
    )
    if clipped:
        shares = listing([f"{name} ({share:.1%} of samples)" for share, name in clipped])
        yield f"clipped: {shares}. A voice learns the distortion; record these at a lower level."
    if lengths_are_unrelated(kept):
        yield (
            "The lengths of the texts and of their audio are unrelated across the corpus. "
            "The transcripts may be shifted by a row; listen to a few clips beside their text."
        )


def lengths_are_unrelated(kept: Kept) -> bool:
    """Whether the texts fit their own clips badly, or fit the neighbouring clips better."""
    sounds = np.array([facts.sounds for _, facts in kept], dtype=float)
    seconds = np.array([facts.speech_seconds for _, facts in kept])
    if len(kept) < 5:
        return False
    own = _correlation(sounds, seconds)
    shifted = max(_correlation(sounds[1:], seconds[:-1]), _correlation(sounds[:-1], seconds[1:]))
    if shifted > max(0.85, own + 0.15) and own < 0.8:
        return True
    # Read speech gives 0.8 or more, but only if the sentences differ in length to begin with.
    varied = sounds.std() > 0.15 * sounds.mean() and seconds.std() > 0.1 * seconds.mean()
    return bool(len(kept) >= 10 and varied and own < 0.4)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))
