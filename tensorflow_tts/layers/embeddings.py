"""Vectors for symbols, speakers and positions."""

from typing import Any, Literal

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.core.speakers import Speakers
from tensorflow_tts.layers.base import Layer, softplus
from tensorflow_tts.layers.convolution import Conv


class Table(Layer):
    """One learned row per symbol or speaker. `index` lets fine-tuning move rows by name."""

    def __init__(
        self, index: Literal["symbols", "speakers"], rows: int, channels: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.index = index
        self.rows = self.weight("rows", (rows, channels), keras.initializers.RandomNormal(0, 1))

    def call(self, ids: tf.Tensor) -> tf.Tensor:
        """Look up integer ids of any shape."""
        return self.cast(tf.gather(tf.convert_to_tensor(self.rows), ids))


class SpeakerTerm(Layer):
    """Adds a speaker's vector to every time step. A single-speaker model needs no weights."""

    def __init__(
        self, speakers: Speakers, channels: int, table_channels: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.size = speakers.embedding_size
        width = self.size or table_channels or channels
        named = speakers.rows > 0 and not self.size
        self.table = Table("speakers", speakers.rows, width, **kwargs) if named else None
        self.projection = Conv(width, channels, **kwargs) if named or self.size else None

    def call(self, values: tf.Tensor, speaker: tf.Tensor) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape.

        Speakers are int32 `[batch]` ids, or float32 `[batch, size]` embeddings of any length.
        """
        if self.projection is None:
            return values
        speaker = tf.expand_dims(speaker, 1)
        if self.table is not None:
            return values + softplus(self.projection(self.table(speaker)))
        return values + softplus(self.projection(normalize_embedding(speaker)))


class SpeakerProjection(Conv):
    """Projects a speaker's vector. It starts at zero, so a trained model can gain speakers."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, initializer="zeros")


def normalize_embedding(speaker: tf.Tensor) -> tf.Tensor:
    """Scale external speaker embeddings so that each value has about the spread of a table's."""
    return speaker * tf.math.rsqrt(tf.reduce_mean(speaker**2, -1, keepdims=True) + 1e-12)


def sinusoids(length: tf.Tensor, channels: int) -> tf.Tensor:
    """Return float32 `[length, channels]` position codes, for positions from 1 and any length."""
    column = np.arange(channels)
    turns = 10000.0 ** (-2 * (column // 2) / channels) / (2 * np.pi)
    # Whole turns are dropped from a product that float32 holds exactly, which keeps late
    # positions as accurate as early ones.
    coarse = np.round(turns * 1024) / 1024
    positions = tf.expand_dims(tf.cast(tf.range(1, length + 1), tf.float32), 1)
    phase = positions * coarse.astype(np.float32)
    phase = (phase - tf.floor(phase)) + positions * (turns - coarse).astype(np.float32)
    return tf.sin(2 * np.pi * phase + (column % 2 * np.pi / 2).astype(np.float32))
