"""Applying rules to a sequence of ids inside a graph, with no loop."""

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_tts.export.rules import RewriteRule

# A sequence may have two to this power of symbols, which is far more than a model can speak.
_DOUBLINGS = 14
_NOTHING = -1


def rewrite(ids: tf.Tensor, rules: Sequence[RewriteRule], number: Mapping[str, int]) -> tf.Tensor:
    """Rewrite int32 `[length]` ids, given the number of each symbol. Id 0 must not occur."""
    rules = sorted(rules, key=lambda rule: -len(rule.match))
    matches = _padded([[number[symbol] for symbol in rule.match] for rule in rules])
    # After the rules comes one for each symbol, which keeps it.
    outputs = [[number[symbol] for symbol in rule.output] for rule in rules]
    outputs += [[each] for each in range(len(number))]
    lengths = np.array([len(rule.match) for rule in rules] + [1] * len(number), np.int32)

    count, width, order = tf.size(ids), matches.shape[1], np.arange(len(rules), dtype=np.int32)
    places, padded = tf.range(count), tf.pad(ids, [[1, width]])
    windows = tf.gather(padded, places[:, None] + np.arange(1, width + 1, dtype=np.int32))
    agreeing = tf.reduce_sum(tf.cast(tf.equal(windows[:, None], matches), tf.int32), 2)
    before, after = padded[:count, None], tf.gather(padded, places[:, None] + lengths[order] + 1)
    fits = tf.equal(agreeing, lengths[order])
    for symbols, side in ((before, "before"), (after, "after")):
        contexts = [set(getattr(rule, side)) or number for rule in rules]
        allowed = [
            each in own for each in sorted(number, key=number.__getitem__) for own in contexts
        ]
        fits &= tf.gather(np.array(allowed), symbols * len(rules) + order)
    chosen = tf.reduce_min(tf.where(fits, order, ids[:, None] + len(rules)), 1)

    # Each match leads to the next. Doubling those leaps finds all that are reached from the start.
    leaps = tf.minimum(tf.concat([places + tf.gather(lengths, chosen), [count]], 0), count)
    reached = tf.zeros([1], tf.int32)
    for _ in range(_DOUBLINGS):
        reached = tf.concat([reached, tf.gather(leaps, reached)], 0)
        leaps = tf.gather(leaps, leaps)
    applied = tf.gather(chosen, select(reached, reached < count))
    result = tf.reshape(tf.gather(_padded(outputs), applied), [-1])
    return select(result, result > _NOTHING)


def select(values: tf.Tensor, kept: tf.Tensor) -> tf.Tensor:
    """Return the values of a vector where a mask is true."""
    return tf.gather(values, tf.reshape(tf.where(kept), [-1]))


def _padded(rows: list[list[int]]) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([row + [_NOTHING] * (width - len(row)) for row in rows], np.int32)
