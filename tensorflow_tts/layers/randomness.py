"""Random numbers that are a function of the step, so that a run keeps no random state."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

from tensorflow_tts.layers.gradients import with_gradient

# Replicas are traced on threads of their own.
_local = threading.local()
_PRIME = 46337


def derive_seed(seed: tf.Tensor, index: tf.Tensor | int) -> tf.Tensor:
    """Return another int64 `[2]` seed for each index.

    The generators are counter-based, so seeds need only differ, not look random.
    """
    return _deriving(seed)(tf.cast(index, tf.int64))


def _deriving(seed: tf.Tensor) -> Callable[[tf.Tensor | int], tf.Tensor]:
    key, counter = tf.unstack(seed, 2)
    counter *= 1_000_003
    return lambda index: tf.stack([key, (counter + index) % (2**41 - 21)])


@contextlib.contextmanager
def seeded(seed: tf.Tensor) -> Iterator[None]:
    """Make every `next_seed` in the block a function of this int64 `[2]` seed."""
    outer = getattr(_local, "seeds", None)
    _local.seeds = map(_deriving(seed), itertools.count())
    try:
        yield
    finally:
        _local.seeds = outer


def next_seed() -> tf.Tensor:
    """Return a seed for one stateless draw. Outside `seeded` it is a fresh one on every run."""
    seeds = getattr(_local, "seeds", None)
    return tf.random.uniform([2], maxval=2**31, dtype=tf.int64) if seeds is None else next(seeds)


def dropout(values: tf.Tensor, rate: float, training: bool) -> tf.Tensor:
    """Zero a share of the values while training, and scale up the rest."""
    if not training or rate == 0:
        return values
    result = _dropout(values, next_seed(), rate=rate)[0]
    result.set_shape(values.shape)
    return result


def _dropout_gradients(upstream: tf.Tensor, *tensors: tf.Tensor, rate: float) -> tuple[Any, None]:
    return _thin(upstream, tensors[-1], rate), None


@with_gradient(_dropout_gradients)
def _dropout(values: tf.Tensor, seed: tf.Tensor, *, rate: float) -> tuple[tf.Tensor, tf.Tensor]:
    kept = tf.random.stateless_uniform(tf.shape(values), seed) >= rate
    return _thin(values, kept, rate), kept


def _thin(values: tf.Tensor, kept: tf.Tensor, rate: float) -> tf.Tensor:
    return values * (tf.cast(kept, values.dtype) / (1 - rate))


def portable_dropout(values: tf.Tensor, rate: float, seed: tf.Tensor, draw: tf.Tensor) -> tf.Tensor:
    """Dropout on `[..., batch, channels]` that TensorFlow and TFLite compute alike.

    Args:
        values: What to thin out.
        rate: The share to zero.
        seed: Int32 `[batch]`.
        draw: An int32 that differs for each use of a seed.
    """
    if rate == 0:
        return values
    kept = _scramble(seed[:, None], draw, values.shape[-1]) >= round(rate * _PRIME)
    return _thin(values, kept, rate)


def portable_normal(
    seed: tf.Tensor, steps: tf.Tensor, channels: int, start: tf.Tensor | int = 0
) -> tf.Tensor:
    """Return normal `[batch, steps, channels]` noise that every runtime computes alike.

    With a `start`, it is the part of a longer draw that begins at that step.
    """
    state = _scramble(seed[:, None, None], (tf.range(steps) + start)[None, :, None], channels)
    # Both tails come from the integers, since `1 - share` would magnify a runtime's own rounding.
    share, rest = ((tf.cast(n, tf.float32) + 0.5) / _PRIME for n in (state, _PRIME - 1 - state))
    # Tukey's lambda distribution, whose quantiles here are the normal's to two decimals.
    return 4.91 * (share**0.14 - rest**0.14)


def _scramble(seed: tf.Tensor, draw: tf.Tensor, channels: int) -> tf.Tensor:
    """Return an int32 below the prime for each seed, draw and channel.

    TFLite has no seeded generator, so this squares modulo a prime whose square fits an int32.
    """
    state = channel = tf.range(channels) * 7919 % _PRIME
    for part in (seed // _PRIME, seed % _PRIME, draw % _PRIME, 1, 2):
        # Two states can have one square, so each round adds the channel again to part them.
        state = (state * state % _PRIME + channel + part) % _PRIME
    return state
