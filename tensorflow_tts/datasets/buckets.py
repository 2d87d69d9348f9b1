"""Length buckets, worked out from the manifest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tensorflow_tts.store.dump import Clip

# The ratio of the longest to the shortest clip in a bucket, for about 4% of padding.
TIGHT = 1.08
# The same where each bucket is compiled separately.
LOOSE = 1.3


@dataclass(frozen=True)
class Bucket:
    """A run of clips, longest first, and the largest batch that they can form."""

    start: int
    stop: int
    batch_size: int
    frames: int
    tokens: int

    @property
    def batches(self) -> int:
        """The number of batches in one epoch."""
        return -(-(self.stop - self.start) // self.batch_size)


def make_buckets(
    clips: Sequence[Clip], batch_size: int, batch_frames: int | None, spread: float = math.inf
) -> list[Bucket]:
    """Divide clips, which are sorted longest first, into buckets.

    Every bucket but the last holds whole batches, so an epoch has at most one short batch.

    Args:
        clips: The clips, longest first.
        batch_size: The most clips in a batch.
        batch_frames: The most frames in a batch, padding included. One clip always fits.
        spread: How much longer than the next clip a bucket's first may be before it closes.
    """
    buckets, start = [], 0
    while start < len(clips):
        longest = clips[start].frames
        size = min(batch_size, len(clips) - start)
        if batch_frames:
            size = max(1, min(size, batch_frames // longest))
        stop = start + size
        while stop < len(clips) and clips[stop].frames * spread >= longest:
            stop += size
        stop = min(stop, len(clips))
        tokens = max(clip.tokens for clip in clips[start:stop])
        buckets.append(Bucket(start, stop, size, longest, tokens))
        start = stop
    return buckets
