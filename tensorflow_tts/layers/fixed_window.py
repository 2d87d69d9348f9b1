"""Running a vocoder on a window of fixed size, of which only the first frames are real.

Every layer that looks along time pads its input where the sequence ends. Inside `real_frames` it
does so where the real frames end, so their audio is what those frames alone would give.
Anywhere else these functions add nothing to a graph.
"""

import contextlib
import contextvars
from collections.abc import Iterator

import tensorflow as tf

_window = contextvars.ContextVar[tuple[tf.Tensor, int] | None]("window", default=None)


@contextlib.contextmanager
def real_frames(length: tf.Tensor, size: int) -> Iterator[None]:
    """Trace a graph of `size` frames that treats those after the int32 `[1]` `length` as absent."""
    token = _window.set((length, size))
    try:
        yield
    finally:
        _window.reset(token)


def steps_past_end(values: tf.Tensor, axis: int = 1) -> tf.Tensor | None:
    """Return each step's distance from the first one that is not real, or None if all are real.

    The axis must have a whole number of steps for each frame.
    """
    if (window := _window.get()) is None:
        return None
    length, size = window
    # Counted from frames, so that no constant as long as the audio is stored.
    ratio = tf.shape(values)[axis] // size
    return tf.reshape(((tf.range(size) - length) * ratio)[:, None] + tf.range(ratio), [-1])


def clear_past_end(values: tf.Tensor, axis: int = 1) -> tf.Tensor:
    """Zero the steps that are not real."""
    if (past := steps_past_end(values, axis)) is None:
        return values
    shape = [-1 if each == axis else 1 for each in range(values.shape.rank)]
    return values * tf.reshape(tf.cast(past < 0, values.dtype), shape)
