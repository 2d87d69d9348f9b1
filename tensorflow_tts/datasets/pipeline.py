"""Batches as a function of the seed and the step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_tts.datasets.buckets import LOOSE, TIGHT, make_buckets
from tensorflow_tts.datasets.loading import ArrayLoader
from tensorflow_tts.store.dump import Clip, Dump, Statistics

# oneDNN keeps a kernel for each shape that it meets, so lengths are rounded up to fewer of them.
_LENGTH_STEP = 8
_ORDER, _CROPS = 1, 2


@dataclass(frozen=True)
class Batching:
    """How clips form batches.

    Attributes:
        size: The most clips in a global batch.
        frames: The most frames in a global batch.
        segment: Frames to crop from each clip; None for whole clips.
        fixed: Give all batches one shape.
        static: Give all batches of a bucket one shape.
        workers: The number of processes that share each batch.
        worker: Which of them this is.
        micro_batches: This process's devices times its gradient accumulation steps.
    """

    size: int
    frames: int | None = None
    segment: int | None = None
    fixed: bool = False
    static: bool = False
    workers: int = 1
    worker: int = 0
    micro_batches: int = 1


class Element(NamedTuple):
    """One process's share of a global batch.

    Attributes:
        arrays: Its examples. `weight` is 1 / `count` on each, but 0 on the repeats that fill a
            batch up to a size that divides evenly.
        rows: The clips of the whole batch, as indices into `Batches.clips`, repeats last.
        count: The number of clips in the whole batch, without repeats.
        frames: The number of frames in them, without padding.
    """

    arrays: dict[str, tf.Tensor]
    rows: tf.Tensor
    count: tf.Tensor
    frames: tf.Tensor


class Batches:
    """Shuffles and buckets row numbers, and loads arrays only for the batches that are used."""

    def __init__(
        self,
        dump: Dump,
        clips: Sequence[Clip],
        arrays: Sequence[str],
        batching: Batching,
        statistics: Statistics | None = None,
    ) -> None:
        self.batching = batching
        self.clips = sorted(clips, key=lambda clip: (-clip.frames, clip.id))
        self._loader = ArrayLoader(dump, self.clips, arrays, statistics)
        size, frames = batching.size, batching.frames
        if batching.segment:
            size, frames = max(1, min(size, (frames or 2**31) // batching.segment)), None
        one_bucket = batching.segment or batching.fixed
        spread = math.inf if one_bucket else LOOSE if batching.static else TIGHT
        self.buckets = make_buckets(self.clips, size, frames, spread)
        self.per_epoch = sum(bucket.batches for bucket in self.buckets)

    def endless(self, seed: int, step: int = 0) -> tf.data.Dataset:
        """Return the batches of a run, from `step` on."""
        epoch, done = divmod(step, self.per_epoch)
        epochs = tf.data.Dataset.range(epoch, 2**62)
        rows = epochs.flat_map(lambda number: self._epoch(seed, number)).skip(done)
        return self._load(rows, seed, step)

    def once(self) -> tf.data.Dataset:
        """Return every clip once, in the same batches and crops each time."""
        return self._load(self._epoch(0, 0), 0, 0)

    def largest(self) -> Element:
        """Return a batch that needs the most memory."""
        # Attention and alignment grow faster than the length, so long clips win a near tie.
        bucket = max(self.buckets, key=lambda b: b.batch_size * b.frames**1.2)
        rows = tf.range(bucket.start, bucket.start + bucket.batch_size)
        return self._element(0, 0, rows)

    def array_specs(self) -> dict[str, tf.TensorSpec]:
        """Return shapes that fit every batch: only the number of mel bands is fixed."""
        return {
            name: tf.TensorSpec([None, None, *array.shape[2:]][: array.shape.rank], array.dtype)
            for name, array in self._element(0, 0, tf.range(1)).arrays.items()
        }

    def clip_ids(self, element: Element) -> list[str]:
        """Return the ids of a global batch's clips, without repeats."""
        return [self.clips[row].id for row in element.rows.numpy()[: int(element.count)]]

    def _epoch(self, seed: int, epoch: Any) -> tf.data.Dataset:
        order = tf.random.experimental.stateless_shuffle(
            tf.range(len(self.clips)), _seed(seed, _ORDER, epoch)
        )
        # Rows are sorted by length, so a row's number serves as its length, with ties broken.
        return tf.data.Dataset.from_tensor_slices(order).bucket_by_sequence_length(
            tf.identity,
            bucket_boundaries=[bucket.stop for bucket in self.buckets],
            bucket_batch_sizes=[bucket.batch_size for bucket in self.buckets] + [1],
        )

    def _load(self, rows: tf.data.Dataset, seed: int, step: int) -> tf.data.Dataset:
        element = tf.autograph.experimental.do_not_convert(
            lambda number, batch: self._element(seed, number, batch)
        )
        return rows.enumerate(step).map(element, num_parallel_calls=2).prefetch(2)

    def _element(self, seed: int, step: int | tf.Tensor, rows: tf.Tensor) -> Element:
        batching, count = self.batching, tf.size(rows)
        lengths = tf.gather(self._loader.frames, rows)
        size, frames, tokens = self._padded_shape(rows, lengths)
        starts = tf.zeros_like(rows)
        if batching.segment:
            shares = tf.random.stateless_uniform([count], _seed(seed, _CROPS, step))
            room = lengths - batching.segment
            starts = tf.minimum(tf.cast(shares * tf.cast(room + 1, tf.float32), tf.int32), room)
            lengths, frames = tf.fill([count], batching.segment), batching.segment

        size = _round_up(size, batching.workers * batching.micro_batches)
        rows, starts = (tf.gather(values, tf.range(size) % count) for values in (rows, starts))
        share = size // batching.workers
        own = batching.worker * share + tf.range(share)
        arrays = self._loader.load(tf.gather(rows, own), tf.gather(starts, own), frames, tokens)
        arrays["weight"] = tf.cast(own < count, tf.float32) / tf.cast(count, tf.float32)
        return Element(arrays, rows, count, tf.reduce_sum(lengths))

    def _padded_shape(self, rows: tf.Tensor, lengths: tf.Tensor) -> tuple[Any, Any, Any]:
        """Return the clips, frames and tokens that a batch is padded to."""
        if self.batching.static or self.batching.fixed:
            index = tf.searchsorted([bucket.stop for bucket in self.buckets], rows[:1], "right")[0]
            shapes = [(bucket.batch_size, bucket.frames, bucket.tokens) for bucket in self.buckets]
            size, frames, tokens = tf.unstack(tf.gather(shapes, index))
            return size, frames, tokens
        frames, tokens = tf.reduce_max(lengths), tf.reduce_max(tf.gather(self._loader.tokens, rows))
        return tf.size(rows), _round_up(frames, _LENGTH_STEP), _round_up(tokens, _LENGTH_STEP)


def _seed(seed: int, purpose: int, index: Any) -> tf.Tensor:
    return tf.stack([tf.constant(seed * 4 + purpose, tf.int64), tf.cast(index, tf.int64)])


def _round_up(value: tf.Tensor, multiple: int) -> tf.Tensor:
    return (value + multiple - 1) // multiple * multiple
