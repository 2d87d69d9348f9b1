"""Monotonic alignments of tokens to frames: the sum over all of them, and the best."""

from typing import NamedTuple

import tensorflow as tf

from tensorflow_tts.layers.base import clear_padding

_IMPOSSIBLE = -1e30
# Tells apart paths whose scores differ by float32's own rounding.
_SHARPNESS = 1e5


class Alignment(NamedTuple):
    """Where the tokens lie. Both tensors are zero on padding, and carry no gradient.

    Attributes:
        posterior: Float32 `[batch, tokens, frames]`, the probability that a frame is a token's.
        durations: Int32 `[batch, tokens]`, each at least 1, summing to the number of frames.
    """

    posterior: tf.Tensor
    durations: tf.Tensor


def align(scores: tf.Tensor, token_lengths: tf.Tensor, frame_lengths: tf.Tensor) -> Alignment:
    """Run the forward-backward algorithm over paths that give each token a frame or more.

    Each boundary is put at its posterior median, so no second, Viterbi, pass is needed.

    Args:
        scores: `[batch, tokens, frames]`, the log-likelihood of each frame under each token.
        token_lengths: Int32 `[batch]`.
        frame_lengths: Int32 `[batch]`, no smaller than `token_lengths`.
    """
    # Running sums let one cumulative op cover all of a token's frames, so the loops take one
    # turn per token instead of one per frame. Their differences need double precision.
    scores = tf.cast(tf.transpose(tf.stop_gradient(scores), [1, 0, 2]), tf.float64)
    sums = tf.cumsum(tf.pad(scores, [[0, 0], [0, 0], [1, 0]]), -1)
    tokens, boundaries = tf.shape(sums)[0], tf.shape(sums)[2]
    start = _certain(tf.zeros_like(frame_lengths), boundaries)
    finish = _certain(frame_lengths, boundaries)
    is_last = tf.range(tokens)[:, None, None] >= token_lengths[None, :, None] - 1

    def forward(before: tf.Tensor, own: tf.Tensor) -> tf.Tensor:
        reached = tf.math.cumulative_logsumexp(before - own, -1, exclusive=True)
        return tf.maximum(own + reached, _IMPOSSIBLE)

    def backward(after: tf.Tensor, step: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        following, last = step
        reached = tf.math.cumulative_logsumexp(after + following, -1, exclusive=True, reverse=True)
        return tf.where(last, finish, tf.maximum(reached - following, _IMPOSSIBLE))

    up_to = tf.scan(forward, sums, start)
    onwards = tf.scan(backward, (tf.roll(sums, -1, 0), is_last), finish, reverse=True)
    # ended[n, b, t] is the probability that token n is over before frame t.
    ended = tf.cumsum(tf.nn.softmax(tf.where(is_last, finish, up_to + onwards)), -1)[..., :-1]
    ended = tf.cast(tf.transpose(ended, [1, 0, 2]), tf.float32)
    begun = tf.pad(ended[:, :-1], [[0, 0], [1, 0], [0, 0]], constant_values=1.0)
    # Just under a half, because flat scores tie at exactly a half and rounding would decide.
    ends = tf.reduce_sum(tf.cast(ended < 0.4999, tf.int32), -1)
    durations = ends - tf.pad(ends[:, :-1], [[0, 0], [1, 0]])
    # Stopping only the input's gradient would still leave both loops' gradients in the graph.
    return Alignment(tf.stop_gradient(tf.maximum(begun - ended, 0.0)), durations)


def search(scores: tf.Tensor, token_lengths: tf.Tensor, frame_lengths: tf.Tensor) -> tf.Tensor:
    """Return the durations of the likeliest path, for the arguments of `align`.

    Sharpened scores put all of the posterior on that path. Among equal paths, as from an untrained
    model, this takes the middle one, where Viterbi would give one token all the spare frames.
    """
    return align(_SHARPNESS * tf.cast(scores, tf.float64), token_lengths, frame_lengths).durations


def rank_score(
    scores: tf.Tensor, own: tf.Tensor, valid: tf.Tensor, mel_lengths: tf.Tensor
) -> tf.Tensor:
    """Return `[batch]`: 1 if frames always fit their `own` token best, and 0 if no better."""
    gaps = tf.stop_gradient(own[:, None] - scores)
    # A soft sign, so that equal fits count as a draw and not as rounding noise.
    wins = tf.reduce_sum(clear_padding(tf.clip_by_value(gaps, -1.0, 1.0), valid), 1)
    wins *= tf.sequence_mask(mel_lengths, tf.shape(own)[1], tf.float32)
    pairs = tf.reduce_sum(tf.cast(valid, tf.float32), 1) * tf.cast(mel_lengths, tf.float32)
    return tf.reduce_sum(wins, 1) / pairs


def _certain(boundary: tf.Tensor, boundaries: tf.Tensor) -> tf.Tensor:
    """Return `[batch, boundaries]` log-probabilities that allow one boundary only."""
    elsewhere = tf.range(boundaries)[None] != boundary[:, None]
    return tf.cast(elsewhere, tf.float64) * _IMPOSSIBLE
