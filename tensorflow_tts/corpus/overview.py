"""Verdicts that need the whole corpus."""

import collections
import logging
from collections.abc import Mapping, Sequence

from tensorflow_tts.core.errors import CorpusError, listing
from tensorflow_tts.corpus.rows import Facts, Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings

_log = logging.getLogger(__name__)


def judge_corpus(
    kept: Sequence[tuple[Row, Facts]], skipped: Sequence[Skip], settings: PrepareSettings
) -> None:
    """Log what is wrong across the corpus, and raise `CorpusError` if it cannot be used."""
    if not kept or len(skipped) > settings.corpus.max_skipped * (len(kept) + len(skipped)):
        reasons = collections.Counter(skip.reason for skip in skipped)
        raise CorpusError(f"Too few rows are usable: {dict(reasons)}.")


def describe_symbols(counts: Mapping[str, int], limit: int = 8) -> str:
    """List symbols with their code points and counts."""
    return listing(
        [
            f"{symbol!r} ({' '.join(f'U+{ord(c):04X}' for c in symbol)}) x{count}"
            for symbol, count in counts.items()
        ],
        limit,
    )
