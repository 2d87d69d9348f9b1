"""Applying `--speaker` and `--limit` while rows are read, so that the others are not kept."""

import collections

# Enough to suggest the speaker that was meant.
_MAX_OTHER_SPEAKERS = 2000


class Selection:
    """Counts the rows of one corpus, and takes those that may be wanted.

    A speaker's final name depends on the other corpora, so each label that could become the wanted
    name is taken, up to the limit.

    Attributes:
        rows_seen: The number of rows that were offered.
        other_speakers: Some of the labels that were not taken.
    """

    def __init__(self, speaker: str | None, limit: int | None) -> None:
        self._speaker, self._limit = speaker, limit
        self._counts: collections.Counter[str] = collections.Counter()
        self.rows_seen = 0
        self.other_speakers: set[str] = set()

    def takes(self, label: str) -> bool:
        """Count a row with this speaker label, and say whether to keep it."""
        self.rows_seen += 1
        if self._speaker is None:
            label = ""
        elif label and not f"/{self._speaker}".endswith(f"/{label}"):
            if len(self.other_speakers) < _MAX_OTHER_SPEAKERS:
                self.other_speakers.add(label)
            return False
        self._counts[label] += 1
        return self._limit is None or self._counts[label] <= self._limit

    @property
    def is_full(self) -> bool:
        """Whether a row past the limit has been seen, so that no later one is wanted."""
        return self._limit is not None and self._counts[self._speaker or ""] > self._limit
