"""Kokoro's durations are not the times at which its tokens are heard.

It learned from an aligner whose boundaries come late. So each token sounds a little before its
frames, and the last sound before a punctuation mark also holds most of the pause. Word timings
undo that, and fine-tuning puts the alignments of real speech into the same form.
"""

from collections.abc import Sequence

import tensorflow as tf

_MARKS = frozenset(";:,.!?—…")
# Of a pause, the sound before it holds about this share.
_HELD_SHARE = 2 / 3


class EarlyTiming:
    """Converts int32 `[batch, tokens]` durations, which are 0 on padding.

    The total stays the same, and each token keeps a frame or more.

    Args:
        lead: How many frames early a token is heard. With 0, nothing changes.
        symbols: The model's table.
    """

    def __init__(self, lead: int, symbols: Sequence[str]) -> None:
        self.lead, self._is_mark = lead, [int(symbol in _MARKS) for symbol in symbols]

    def heard(self, durations: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        """Return how long each token is heard, given the model's own durations."""
        if not self.lead:
            return durations
        held = self._before_mark(ids) * tf.maximum(durations - self.lead - 1, 0)
        return _move_ends(durations, -self.lead - held)

    def planned(self, durations: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        """Return the model's own durations, given how long each token is heard."""
        if not self.lead:
            return durations
        pauses = tf.cast(self._before_mark(ids) * _following(durations), tf.float32)
        return _move_ends(durations, self.lead + tf.cast(_HELD_SHARE * pauses, tf.int32))

    def _before_mark(self, ids: tf.Tensor) -> tf.Tensor:
        marks = tf.gather(self._is_mark, ids)
        return (1 - marks) * _following(marks)


def _following(values: tf.Tensor) -> tf.Tensor:
    return tf.pad(values[:, 1:], [[0, 0], [0, 1]])


def _move_ends(durations: tf.Tensor, shifts: tf.Tensor) -> tf.Tensor:
    ends, least = tf.cumsum(durations, 1), tf.cumsum(tf.minimum(durations, 1), 1)
    total, later_tokens = ends[:, -1:], least[:, -1:] - least
    moved = tf.minimum(tf.maximum(ends + shifts, least), total - later_tokens)
    moved = tf.where(later_tokens > 0, moved, total)
    return moved - tf.pad(moved[:, :-1], [[0, 0], [1, 0]])
