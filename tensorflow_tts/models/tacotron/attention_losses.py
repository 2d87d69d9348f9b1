"""Losses and scores on `[batch, steps, tokens]` attention, and on the signal to stop."""

import tensorflow as tf

from tensorflow_tts.losses.masked import masked_mean

# The furthest that attention moves in a step of ordinary speech, at any usual reduction factor.
_STRIDE = 4


def guided_attention_loss(
    alignments: tf.Tensor, steps: tf.Tensor, tokens: tf.Tensor, width: float
) -> tf.Tensor:
    """Return the share of attention far from the diagonal (arXiv 1710.08969), for each example.

    It is summed over tokens, not averaged, so that its pull does not fade with a text's length.
    """
    time, place = (
        (tf.cast(tf.range(tf.shape(alignments)[axis]), tf.float32)[None] + 0.5)
        / tf.cast(lengths, tf.float32)[:, None]
        for axis, lengths in ((1, steps), (2, tokens))
    )
    penalty = 1 - tf.exp(-tf.square(time[:, :, None] - place[:, None]) / (2 * width**2))
    return masked_mean(tf.reduce_sum(alignments * penalty, -1), time < 1)


def alignment_score(alignments: tf.Tensor, steps: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
    """Return 1 for sharp attention that moves through all the text, and near 0 for any other.

    It is the chance that a step lies just ahead of the one before, which blurred or jumping
    attention fails, times the share of the text that is passed, which stuck or skipping
    attention fails.
    """
    alignments = tf.stop_gradient(alignments)
    real = tf.sequence_mask(steps, tf.shape(alignments)[1])
    before = tf.concat([alignments[:, :1], alignments[:, :-1]], 1)
    continuity = masked_mean(tf.reduce_sum(alignments * _sum_behind(before, _STRIDE), -1), real)
    visits = tf.reduce_sum(alignments * tf.cast(real, tf.float32)[..., None], 1)
    passed = tf.minimum(_sum_behind(visits, 1), 1.0)
    return continuity * masked_mean(passed, tf.sequence_mask(tokens, tf.shape(alignments)[2]))


def _sum_behind(values: tf.Tensor, count: int) -> tf.Tensor:
    """Sum each token's value with those of the `count` tokens before it."""
    padded = tf.pad(values, [[0, 0]] * (values.shape.rank - 1) + [[count + 1, 0]])
    sums = tf.cumsum(padded, -1)
    return sums[..., count + 1 :] - sums[..., : -count - 1]


def stop_loss(logits: tf.Tensor, frames: tf.Tensor, reduction: int, weight: float) -> tf.Tensor:
    """Return the cross-entropy of `[batch, steps * reduction]` logits with each clip's end.

    The last frame, and the rest of its step, count `weight` times, since they are so few.
    """
    index = tf.range(tf.shape(logits)[1])[None]
    ended = tf.cast(index >= frames[:, None] - 1, tf.float32)
    surprise = tf.nn.weighted_cross_entropy_with_logits(ended, logits, weight)
    return masked_mean(surprise, index < step_count(frames, reduction)[:, None] * reduction)


def step_count(frames: tf.Tensor, reduction: int) -> tf.Tensor:
    """Return how many steps it takes to write so many frames."""
    return (frames + reduction - 1) // reduction
