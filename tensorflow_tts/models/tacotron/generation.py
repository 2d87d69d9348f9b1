"""Autoregressive decoding: feeding the decoder its own frames until the stop token."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import tensorflow as tf

from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.layers.base import clear_padding, lengths_of
from tensorflow_tts.models.tacotron.attention import peak

# The text has been read once attention is on one of this many last tokens.
_LAST_TOKENS = 4


@dataclass(frozen=True)
class StopSettings:
    """When decoding ends.

    Attributes:
        rule: `attention` ends at the first stop token (a positive stop logit) once attention is
            near the end of the text, or when attention has rested on the last token. `logits`
            ends after a step in which every stop logit of the batch is positive.
        rest_seconds: How long attention must rest. `null` waits for a stop token.
        seconds_per_token: With `spare_seconds`, sets the length at which speech is cut off.
    """

    rule: Literal["attention", "logits"] = "attention"
    rest_seconds: float | None = 0.4
    seconds_per_token: float = 0.2
    spare_seconds: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "rest_seconds", "seconds_per_token", "spare_seconds")


class DecoderStep(NamedTuple):
    """One step's `[batch, width, bands]` frames, `[batch, width]` stop logits and alignment."""

    frames: tf.Tensor
    stop: tf.Tensor
    alignment: tf.Tensor


class StepwiseDecoder(NamedTuple):
    """A decoder in the form that `generate` runs.

    Attributes:
        step: Maps the step's index, the last frame and the state to its output and the next state.
        start: The first state.
        width: The frames that a step computes, of which the first `reduction` are used.
    """

    step: Callable[[tf.Tensor, tf.Tensor, Any], tuple[DecoderStep, Any]]
    start: Any
    width: int
    bands: int


class GeneratedFrames(NamedTuple):
    """The results of autoregressive decoding.

    Attributes:
        frames: `[batch, frames, bands]`, zero past each example's length.
        stop: `[batch, frames]` logits.
        lengths: Int32 `[batch]`.
        durations: Int32 `[batch, tokens]`, the frames in which each token was the most attended.
        cut: Boolean `[batch]`, true where the limit was reached.
        alignments: `[batch, steps, tokens]`, if they were asked for.
    """

    frames: tf.Tensor
    stop: tf.Tensor
    lengths: tf.Tensor
    durations: tf.Tensor
    cut: tf.Tensor
    alignments: tf.Tensor | None


def generate(
    decoder: StepwiseDecoder,
    valid: tf.Tensor,
    reduction: tf.Tensor,
    settings: StopSettings,
    frame_seconds: float,
    *,
    max_steps: Any = None,
    alignments: bool = False,
) -> GeneratedFrames:
    """Decode until every example has ended.

    Args:
        decoder: The step to repeat.
        valid: The boolean `[batch, tokens]` mask of the text.
        reduction: The int32 number of frames that each step adds.
        settings: When to end.
        frame_seconds: The length of a frame.
        max_steps: A limit in place of the one that follows from each text's length.
        alignments: Whether to keep all of the attention.
    """
    batch, tokens = tf.shape(valid)[0], tf.shape(valid)[1]
    counts, width, bands = lengths_of(valid), decoder.width, decoder.bands
    seconds = settings.spare_seconds + settings.seconds_per_token * tf.cast(counts, tf.float32)
    limits = tf.cast(seconds / frame_seconds, tf.int32) // reduction + 1
    limits = limits if max_steps is None else tf.fill([batch], max_steps)
    rest = round((settings.rest_seconds or 1e6) / frame_seconds)

    def loop_body(
        index: Any, frame: Any, state: Any, progress: _DecodingProgress, rows: Any
    ) -> Any:
        step, state = decoder.step(index, frame, state)
        where = peak(step.alignment)
        progress = _update_progress(
            progress, step.stop, counts - 1 - where, reduction, settings.rule, rest
        )
        over = ~progress.ended & (index + 1 >= limits)
        progress = progress._replace(ended=progress.ended | over, cut=progress.cut | over)
        row = [tf.reshape(step.frames, [batch, width * bands]), step.stop]
        row += [tf.cast(where[:, None], tf.float32), *[step.alignment] * alignments]
        # The buffer has its full size from the start, since TFLite cannot grow one in a loop.
        rows = tf.tensor_scatter_nd_update(rows, [[index]], tf.concat(row, -1)[None])
        return index + 1, tf.gather(step.frames, reduction - 1, axis=1), state, progress, rows

    none, no = tf.zeros([batch], tf.int32), tf.zeros([batch], tf.bool)
    size = width * bands + width + 1
    rows = tf.zeros([tf.reduce_max(limits), batch, size + tokens if alignments else size])
    start = 0, tf.zeros([batch, bands]), decoder.start, _DecodingProgress(none, none, no, no), rows
    steps, _, _, progress, rows = tf.while_loop(
        lambda index, frame, state, progress, rows: ~tf.reduce_all(progress.ended),
        lambda *values: _restore_shapes(loop_body(*values), values),
        start,
    )

    rows, lengths = tf.transpose(rows[:steps], [1, 0, 2]), progress.lengths
    kept, longest = rows[..., size:] if alignments else None, tf.reduce_max(lengths)
    frames = tf.reshape(rows[..., : reduction * bands], [batch, -1, bands])[:, :longest]
    stop = tf.reshape(rows[..., width * bands : width * bands + reduction], [batch, -1])
    # Durations count each token's attention peaks in any order, so one stray step does little harm.
    peaks = tf.cast(rows[..., size - 1], tf.int32)
    shares = tf.clip_by_value(lengths[:, None] - tf.range(steps)[None] * reduction, 0, reduction)
    hits = tf.cast(tf.equal(peaks[:, :, None], tf.range(tokens)[None, None]), tf.int32)
    durations = tf.reduce_sum(hits * shares[:, :, None], 1)
    frames = clear_padding(frames, tf.sequence_mask(lengths, longest))
    return GeneratedFrames(frames, stop[:, :longest], lengths, durations, progress.cut, kept)


class _DecodingProgress(NamedTuple):
    """For each example: its frames so far, those spent on the last token, and how it ended."""

    lengths: tf.Tensor
    rested: tf.Tensor
    ended: tf.Tensor
    cut: tf.Tensor


def _update_progress(
    before: _DecodingProgress,
    stop: tf.Tensor,
    left: tf.Tensor,
    reduction: tf.Tensor,
    rule: str,
    rest: int,
) -> _DecodingProgress:
    """Apply the stop rule to one step. `left` counts the tokens after the attention peak."""
    order = tf.range(stop.shape[-1])[None]
    active = tf.cast(~before.ended, tf.int32)
    if rule == "logits":
        done = tf.reduce_all((stop > 0) | (order >= reduction))
        return before._replace(
            lengths=before.lengths + active * reduction, ended=before.ended | done
        )
    signal = (stop > 0) & (order < reduction) & (left < _LAST_TOKENS)[:, None]
    added = tf.reduce_min(tf.where(signal, order + 1, reduction), 1)
    rested = before.rested + tf.cast(left <= 0, tf.int32) * reduction
    ended = before.ended | tf.reduce_any(signal, 1) | (rested >= rest)
    return _DecodingProgress(before.lengths + active * added, rested, ended, before.cut)


def _restore_shapes(values: Any, templates: Any) -> Any:
    """Restore the static shapes that dynamic slicing loses, since `tf.while_loop` needs them."""
    pairs = zip(tf.nest.flatten(values), tf.nest.flatten(templates), strict=True)
    flat = [tf.ensure_shape(value, tf.convert_to_tensor(model).shape) for value, model in pairs]
    return tf.nest.pack_sequence_as(templates, flat)
