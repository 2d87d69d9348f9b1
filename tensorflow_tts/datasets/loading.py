"""Reading the arrays of a batch inside the graph."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.speakers import speaker_inputs
from tensorflow_tts.datasets.selection import (
    MELS,
    NPY_HEADER_BYTES,
    file_size,
    is_per_token,
    row_values,
)
from tensorflow_tts.store.dump import Clip, Dump, Statistics, array_name


class ArrayLoader:
    """Turns row numbers into padded arrays.

    Args:
        dump: Where the arrays are.
        clips: The rows.
        arrays: Which of each clip's arrays to read.
        statistics: Those that mels are to be normalised by, if not the dump's own.
    """

    def __init__(
        self,
        dump: Dump,
        clips: Sequence[Clip],
        arrays: Sequence[str],
        statistics: Statistics | None = None,
    ) -> None:
        self.dump, self.statistics = dump, statistics or dump.statistics
        root = dump.path.resolve()
        self.arrays, shape = arrays, (len(arrays), len(clips))
        files = [(clip, array) for array in arrays for clip in clips]
        paths = [f"{root}/{array_name(clip.split, clip.id, array)}" for clip, array in files]
        self.paths = tf.constant(paths, tf.string, shape)
        self.sizes = tf.constant([file_size(dump, *file) for file in files], tf.int32, shape)
        speakers = {name: index for index, name in enumerate(dump.info.speakers)}
        self.speakers = tf.constant([speakers[clip.speaker] for clip in clips])
        inputs = speaker_inputs(dump.info.speakers, dump.info.speaker_embeddings)
        self.speaker_inputs = tf.constant(inputs)
        self.frames = tf.constant([clip.frames for clip in clips])
        self.tokens = tf.constant([clip.tokens for clip in clips])

    def load(
        self, rows: tf.Tensor, starts: tf.Tensor, frames: tf.Tensor, tokens: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        """Read `frames` frames from each row's start frame, and `tokens` tokens, zero-padded."""
        batch = {
            "speaker": tf.gather(self.speaker_inputs, tf.gather(self.speakers, rows)),
            "mel_lengths": tf.minimum(tf.gather(self.frames, rows) - starts, frames),
            "token_lengths": tf.gather(self.tokens, rows),
        }
        for array, files in zip(self.arrays, self._read(rows), strict=True):
            if is_per_token(array):
                batch[array] = _decode(files, tf.zeros_like(starts), tokens, tf.int32)
            else:
                width = row_values(self.dump, array)
                batch[array] = _decode(files, starts * width, frames * width, tf.float32)
            if array in MELS:
                batch[array] = self._rescale(tf.reshape(batch[array], [-1, frames, width]))
        return batch

    def _read(self, rows: tf.Tensor) -> list[tf.Tensor]:
        """Return each array's files as bytes. One of the wrong size is an error, never padded."""
        # One loop reads them all, since each loop adds to the wait for the first step.
        paths, sizes = (tf.gather(table, rows, axis=1) for table in (self.paths, self.sizes))
        files = tf.reshape(_read_files(tf.reshape(paths, [-1])), tf.shape(paths))
        wrong = tf.boolean_mask(paths, tf.strings.length(files) != sizes)
        check = tf.Assert(tf.size(wrong) == 0, ["not the size that the manifest gives:", wrong], 1)
        with tf.control_dependencies([check]):
            return list(tf.unstack(files, len(self.arrays)))

    def _rescale(self, mel: tf.Tensor) -> tf.Tensor:
        stored, wanted = self.dump.statistics, self.statistics
        if stored == wanted:
            return mel
        gain = np.divide(stored.mel_std, wanted.mel_std)
        shift = np.subtract(stored.mel_mean, wanted.mel_mean) / wanted.mel_std
        return mel * gain.astype(np.float32) + shift.astype(np.float32)


def _read_files(paths: tf.Tensor) -> tf.Tensor:
    if sys.platform != "win32":
        return tf.map_fn(tf.io.read_file, paths)

    # On Windows, Python opens the network paths and foreign letters that TensorFlow cannot.
    def read(names: np.ndarray) -> np.ndarray:
        return np.array([Path(name.decode()).read_bytes() for name in names], object)

    return tf.ensure_shape(tf.numpy_function(read, [paths], tf.string), paths.shape)


def _decode(files: tf.Tensor, skip: tf.Tensor, count: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    size = 4 * count
    pieces = tf.strings.substr(files, NPY_HEADER_BYTES + 4 * skip, tf.fill(tf.shape(skip), size))
    return tf.reshape(tf.io.decode_raw(pieces, dtype, fixed_length=size), [-1, count])
