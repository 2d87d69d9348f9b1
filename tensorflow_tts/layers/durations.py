"""Moving between tokens and frames, given each token's duration."""

import tensorflow as tf


def frame_owners(durations: tf.Tensor, frames: tf.Tensor) -> tf.Tensor:
    """Return float32 `[batch, frames, tokens]`: 1 where a frame belongs to a token, else 0.

    A matmul with it repeats each token's vector for its int32 `[batch, tokens]` duration.
    """
    ends = tf.expand_dims(tf.cumsum(durations, 1), 1)
    starts = ends - tf.expand_dims(durations, 1)
    time = tf.reshape(tf.range(frames), [1, -1, 1])
    return tf.cast((time >= starts) & (time < ends), tf.float32)


def token_means(values: tf.Tensor, counted: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    """Average `[batch, frames]` values over each token's counted frames; 0 if it has none."""
    weights = tf.cast(counted, tf.float32)
    sums = tf.matmul(owners, tf.stack([values * weights, weights], -1), transpose_a=True)
    return sums[..., 0] / tf.maximum(sums[..., 1], 1.0)


def token_progress(durations: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    """Return `[batch, frames, 3]`: how far each frame is into its token, and from both ends."""
    lengths = tf.cast(durations, tf.float32)
    ends = tf.cumsum(lengths, 1)
    start, end = tf.split(tf.matmul(owners, tf.stack([ends - lengths, ends], -1)), 2, -1)
    time = tf.reshape(tf.cast(tf.range(tf.shape(owners)[1]), tf.float32) + 0.5, [1, -1, 1])
    since, until = time - start, tf.maximum(end - time, 0.5)
    share = (since - until) / (since + until)
    return tf.concat([2 * share, tf.math.log(since) - 1, tf.math.log(until) - 1], -1)
