"""Covering a sentence's frames with overlapping windows of a few fixed sizes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Window(NamedTuple):
    """It holds `size` frames from `left` on. Those from `start` to `end` are kept."""

    left: int
    size: int
    start: int
    end: int


def windows(
    count: int, sizes: Sequence[int], context: int | None, low_latency: bool = False
) -> Iterator[Window]:
    """Yield windows whose kept frames are all `count` in order, with little padding.

    Args:
        count: The sentence's frames.
        sizes: In rising order. The largest is more than twice the context.
        context: The frames that a kept one needs on each side. None is all of them, so the
            sentence is cut only if no size holds it, and the result is then not exact.
        low_latency: Start with the smallest size, and allow one more for each later window.
    """
    overlap = sizes[-1] // 8 if context is None else context
    start, allowed = 0, 1 if low_latency else len(sizes)
    while start < count:
        left = max(start - overlap, 0)
        size = _best_size(count - left, sizes[:allowed], context)
        end = count if left + size >= count else left + size - overlap
        yield Window(left, size, start, end)
        start, allowed = end, allowed + 1


def _best_size(frames: int, sizes: Sequence[int], context: int | None) -> int:
    """Return the size that holds the frames, or a smaller one if two windows are less work."""

    def holding(count: int) -> int:
        return next((size for size in sizes if size >= count), sizes[-1])

    whole = holding(frames)
    if context is not None and whole > frames:
        for size in reversed(sizes):
            if 2 * context < size < frames and size + holding(frames - size + 2 * context) < whole:
                return size
    return whole
