"""Reading the arrays of a batch inside the graph."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.speakers import speaker_inputs
from tensorflow_tts.datasets.selection import MELS, NPY_HEADER_BYTES, is_per_token, row_values
from tensorflow_tts.preprocessing.dump import Clip, Dump, Statistics, array_name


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
        self.paths = {
            array: tf.constant([f"{root}/{array_name(c.split, c.id, array)}" for c in clips])
            for array in arrays
        }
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
        for array, paths in self.paths.items():
            files = tf.map_fn(tf.io.read_file, tf.gather(paths, rows))
            if is_per_token(array):
                batch[array] = _decode(files, tf.zeros_like(starts), tokens, tf.int32)
            else:
                width = row_values(self.dump, array)
                batch[array] = _decode(files, starts * width, frames * width, tf.float32)
            if array in MELS:
                batch[array] = self._rescale(tf.reshape(batch[array], [-1, frames, width]))
        return batch

    def _rescale(self, mel: tf.Tensor) -> tf.Tensor:
        stored, wanted = self.dump.statistics, self.statistics
        if stored == wanted:
            return mel
        gain = np.divide(stored.mel_std, wanted.mel_std)
        shift = np.subtract(stored.mel_mean, wanted.mel_mean) / wanted.mel_std
        return mel * gain.astype(np.float32) + shift.astype(np.float32)


def _decode(files: tf.Tensor, skip: tf.Tensor, count: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    size = 4 * count
    pieces = tf.strings.substr(files, NPY_HEADER_BYTES + 4 * skip, tf.fill(tf.shape(skip), size))
    return tf.reshape(tf.io.decode_raw(pieces, dtype, fixed_length=size), [-1, count])
