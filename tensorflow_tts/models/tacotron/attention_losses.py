"""Guided attention loss, stop token loss, and a score for `[batch, steps, tokens]` alignments."""

import tensorflow as tf

from tensorflow_tts.losses.masked import masked_mean

# The furthest that attention moves in a step of ordinary speech, at any usual reduction factor.
_MAX_JUMP = 4


def guided_attention_loss(
    alignments: tf.Tensor, steps: tf.Tensor, tokens: tf.Tensor, width: float
) -> tf.Tensor:
    """Return the share of attention far from the diagonal (arXiv 1710.08969), for each example.

    It is summed over tokens, not averaged, so that it is as strong for long texts as for short.
    """
    time, position = (
        (tf.cast(tf.range(tf.shape(alignments)[axis]), tf.float32)[None] + 0.5)
        / tf.cast(lengths, tf.float32)[:, None]
        for axis, lengths in ((1, steps), (2, tokens))
    )
    penalty = 1 - tf.exp(-tf.square(time[:, :, None] - position[:, None]) / (2 * width**2))
    return masked_mean(tf.reduce_sum(alignments * penalty, -1), time < 1)


def alignment_score(alignments: tf.Tensor, steps: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
    """Return 1 for sharp, monotonic attention that covers the text, and near 0 otherwise.

    The score is continuity times coverage. Continuity is the probability that a step attends just
    ahead of the previous one, and is low for blurred or jumping attention. Coverage is the share
    of tokens that are reached, and is low for attention that sticks or skips.
    """
    alignments = tf.stop_gradient(alignments)
    real = tf.sequence_mask(steps, tf.shape(alignments)[1])
    before = tf.concat([alignments[:, :1], alignments[:, :-1]], 1)
    continuity = masked_mean(tf.reduce_sum(alignments * _sum_behind(before, _MAX_JUMP), -1), real)
    visits = tf.reduce_sum(alignments * tf.cast(real, tf.float32)[..., None], 1)
    coverage = tf.minimum(_sum_behind(visits, 1), 1.0)
    return continuity * masked_mean(coverage, tf.sequence_mask(tokens, tf.shape(alignments)[2]))


def _sum_behind(values: tf.Tensor, count: int) -> tf.Tensor:
    """Sum each token's value with those of the `count` tokens before it."""
    padded = tf.pad(values, [[0, 0]] * (values.shape.rank - 1) + [[count + 1, 0]])
    sums = tf.cumsum(padded, -1)
    return sums[..., count + 1 :] - sums[..., : -count - 1]


def stop_loss(logits: tf.Tensor, frames: tf.Tensor, reduction: int, weight: float) -> tf.Tensor:
    """Return the stop token loss: the cross-entropy of `[batch, steps * reduction]` logits.

    The last frame and the rest of its step are the only positives, so they count `weight` times.
    """
    index = tf.range(tf.shape(logits)[1])[None]
    ended = tf.cast(index >= frames[:, None] - 1, tf.float32)
    cross_entropy = tf.nn.weighted_cross_entropy_with_logits(ended, logits, weight)
    return masked_mean(cross_entropy, index < step_count(frames, reduction)[:, None] * reduction)


def step_count(frames: tf.Tensor, reduction: int) -> tf.Tensor:
    """Return the number of decoder steps that produce this many frames."""
    return (frames + reduction - 1) // reduction
