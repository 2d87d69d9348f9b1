"""Finding the few passages of a long text that a window of speech may belong to.

Only those are aligned with it, which keeps the whole job linear in the length of the recording.
"""

import collections
from collections.abc import Sequence

import numpy as np

from tensorflow_tts.corpus.segmenting.script import ScriptWord

# An anchor is this many letters that were heard just as they are written.
_ANCHOR_LETTERS = 8
_LEAST_ANCHORS, _MOST_PASSAGES = 4, 4
# Letters that are added on both sides of a passage, for a retake or a skipped sentence.
_SLACK = 250
# Anchors whose passages would begin within this many letters vote together.
_BIN = 50


class ScriptIndex:
    """The words of a text, with a sorted table of its n-grams of letters."""

    def __init__(self, words: Sequence[ScriptWord]) -> None:
        self.words = words
        self._offsets = np.cumsum([0, *(len(word.letters) for word in words)])
        hashes = _ngram_hashes("".join(word.letters for word in words))
        self._positions = np.argsort(hashes, kind="stable")
        self._hashes = hashes[self._positions]

    def candidates(self, heard: str, expected: int) -> np.ndarray:
        """Return the numbers of the words that some letters may be, in ascending order.

        Args:
            heard: What a recogniser heard, as `spell` gives it.
            expected: The word that follows the last one that was read.
        """
        here, hashes = int(self._offsets[expected]), _ngram_hashes(heard)
        firsts, stops = (np.searchsorted(self._hashes, hashes, side) for side in ("left", "right"))
        votes: collections.Counter[int] = collections.Counter()
        for offset in np.flatnonzero(stops > firsts):
            # Of a phrase that the text repeats, only the nearest two copies count.
            copies = self._positions[firsts[offset] : stops[offset]]
            after = int(np.searchsorted(copies, here + offset))
            starts = copies[max(0, after - 1) : after + 1] - offset
            if np.abs(starts - here).min() > _SLACK - _BIN:
                votes.update((starts // _BIN * _BIN).tolist())
        far = [
            start for start, count in votes.most_common(_MOST_PASSAGES) if count >= _LEAST_ANCHORS
        ]
        passages = [
            np.searchsorted(self._offsets[:-1], [start - _SLACK, start + len(heard) + _SLACK])
            for start in (here, *far)
        ]
        return np.unique(np.concatenate([np.arange(*passage) for passage in passages]))


def _ngram_hashes(letters: str) -> np.ndarray:
    codes = np.frombuffer(letters.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(max(0, len(codes) - _ANCHOR_LETTERS + 1), np.uint64)
    for place in range(_ANCHOR_LETTERS):
        hashes = hashes * np.uint64(1_000_003) + codes[place : place + len(hashes)]
    return hashes
