"""Moving between tokens and frames, given each token's duration."""

from dataclasses import dataclass

import tensorflow as tf

# About 400 frames, so that no input can ask for unbounded audio.
MAX_LOG_DURATION = 6.0


@dataclass(frozen=True)
class Timing:
    """Durations `[batch, tokens]`, their `frame_owners`, and the boolean mask of frames.

    Attributes:
        start: The place of the first of these frames in its sentence.
    """

    durations: tf.Tensor
    owners: tf.Tensor
    valid: tf.Tensor
    start: tf.Tensor | int = 0

    @classmethod
    def of(
        cls, durations: tf.Tensor, frames: tf.Tensor | None = None, start: tf.Tensor | int = 0
    ) -> "Timing":
        """Lay out durations over `frames`, by default those of the longest example."""
        lengths = tf.reduce_sum(durations, 1)
        if frames is None:
            frames = tf.maximum(tf.reduce_max(lengths), 1)
        owners = frame_owners(durations, frames, start)
        return cls(durations, owners, tf.sequence_mask(lengths - start, frames), start)

    def expand(self, tokens: tf.Tensor) -> tf.Tensor:
        """Repeat `[batch, tokens, channels]` to `[batch, frames, channels]`."""
        return tf.matmul(tf.cast(self.owners, tokens.dtype), tokens)


def whole_durations(
    logs: tf.Tensor, valid: tf.Tensor, speed: tf.Tensor, least: int = 1
) -> tf.Tensor:
    """Turn `[batch, tokens]` predictions of `log(1 + frames)` into int32 frames, 0 on padding."""
    frames = tf.exp(tf.clip_by_value(logs, 0.0, MAX_LOG_DURATION)) - 1
    durations = tf.cast(tf.round(frames / tf.expand_dims(speed, 1)), tf.int32)
    return tf.maximum(durations, least) * tf.cast(valid, tf.int32)


def frame_owners(durations: tf.Tensor, frames: tf.Tensor, start: tf.Tensor | int = 0) -> tf.Tensor:
    """Return float32 `[batch, frames, tokens]`: 1 where a frame belongs to a token, else 0.

    A matmul with it repeats each token's vector for its int32 `[batch, tokens]` duration.
    """
    ends = tf.expand_dims(tf.cumsum(durations, 1) - start, 1)
    starts = ends - tf.expand_dims(durations, 1)
    time = tf.reshape(tf.range(frames), [1, -1, 1])
    return tf.cast((time >= starts) & (time < ends), tf.float32)


def token_means(values: tf.Tensor, counted: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    """Average `[batch, frames]` values over each token's counted frames; 0 if it has none."""
    weights = tf.cast(counted, tf.float32)
    sums = tf.matmul(owners, tf.stack([values * weights, weights], -1), transpose_a=True)
    return sums[..., 0] / tf.maximum(sums[..., 1], 1.0)


def token_progress(timing: Timing) -> tf.Tensor:
    """Return `[batch, frames, 3]`: how far each frame is into its token, and from both ends."""
    lengths, owners = tf.expand_dims(tf.cast(timing.durations, tf.float32), 1), timing.owners
    ends = tf.cumsum(lengths, 2) - tf.cast(timing.start, tf.float32)
    # Not a matmul: TF32, the default on recent GPUs, rounds its inputs and holds no odd number
    # above 2,048.
    start, end = (
        tf.reduce_sum(owners * edge, -1, keepdims=True) for edge in (ends - lengths, ends)
    )
    return _progress(start, end, tf.shape(owners)[1])


def sentence_progress(valid: tf.Tensor) -> tf.Tensor:
    """Return the same for each token in its sentence, given the `[batch, tokens]` mask."""
    lengths = tf.reduce_sum(tf.cast(valid, tf.float32), 1)
    return _progress(
        tf.zeros_like(lengths)[:, None, None], lengths[:, None, None], tf.shape(valid)[1]
    )


def _progress(start: tf.Tensor, end: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
    time = tf.reshape(tf.cast(tf.range(steps), tf.float32) + 0.5, [1, -1, 1])
    since, until = time - start, tf.maximum(end - time, 0.5)
    share = (since - until) / (since + until)
    return tf.concat([2 * share, tf.math.log(since) - 1, tf.math.log(until) - 1], -1)
