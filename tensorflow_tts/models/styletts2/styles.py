"""Where a style comes from: a speaker, a blend of speakers, or a recording.

A style is float32 `[batch, 2 * style_channels]`: the acoustic style, then the prosodic one.
"""

from itertools import pairwise
from typing import Any

import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Table, normalize_embedding
from tensorflow_tts.models.styletts2.adain import SLOPE
from tensorflow_tts.models.styletts2.settings import ReferenceSettings, StyleTTS2Settings
from tensorflow_tts.store.model import DataSpec

_FIRST_SPREAD = 0.3


class SpeakerStyles(Layer):
    """Each speaker's style: a learned vector, plus a fixed one for the length of the sentence.

    Learning only the first moves a voice at every length, and not just at those in its corpus.
    """

    def __init__(self, settings: StyleTTS2Settings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.width, self.lengths = 2 * settings.style_channels, settings.style_lengths
        self.rate, self.speakers = settings.style_rate, len(spec.speakers)
        self.projection = self.table = self.by_length = None
        if size := spec.speaker_kind.embedding_size:
            self.projection = Conv(size, self.width, dtype="float32")
            return
        self.table = Table("speakers", self.speakers, self.width, dtype="float32")
        self.table.rows.assign(self.table.rows * (_FIRST_SPREAD / self.rate))
        if self.lengths:
            values = self.lengths * self.width
            self.by_length = Table("speakers", self.speakers, values, dtype="float32")
            self.by_length.rows.assign(tf.zeros([self.speakers, values]))

    def call(
        self, speaker: tf.Tensor, symbols: tf.Tensor, blend: tf.Tensor | None = None
    ) -> tf.Tensor:
        """Return the style for sentences of int32 `[batch]` symbols.

        Args:
            speaker: Int32 `[batch]` ids, or `[batch, size]` embeddings.
            symbols: The length of each sentence, without the two tokens at its ends.
            blend: `[batch, speakers]` shares. What they lack of 1 goes to `speaker`.
        """
        if self.projection is not None:
            unit = normalize_embedding(speaker)
            return _FIRST_SPREAD * tf.squeeze(self.projection(tf.expand_dims(unit, 1)), 1)
        assert self.table is not None
        shares = tf.one_hot(speaker, self.speakers)
        if blend is not None:
            shares = blend + shares * (1 - tf.reduce_sum(blend, 1, keepdims=True))
        style = self.rate * tf.matmul(shares, self.table.rows)
        if self.by_length is None:
            return style
        rows = tf.reshape(tf.stop_gradient(self.by_length.rows), [-1, self.width])
        place = tf.minimum(tf.maximum(symbols - 1, 0), self.lengths - 1)
        fixed = tf.gather(rows, place[:, None] + self.lengths * tf.range(self.speakers))
        return style + tf.reduce_sum(fixed * shares[..., None], 1)


class ReferenceEncoder(Layer):
    """The style encoder: strided convolutions over a mel, and their mean over time."""

    def __init__(self, settings: ReferenceSettings, bands: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        widths = [bands, *[settings.channels] * settings.layers]
        self.convs = [
            Conv(before, after, 5, stride=2, initializer="he_normal")
            for before, after in pairwise(widths)
        ]
        self.head = Conv(settings.channels, width, dtype="float32")

    def call(self, mel: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """Return the style of normalised `[batch, frames, bands]` of int32 `[batch]` lengths."""
        values = clear_padding(mel, tf.sequence_mask(lengths, tf.shape(mel)[1]))
        for conv in self.convs:
            values, lengths = tf.nn.leaky_relu(conv(values), SLOPE), (lengths + 1) // 2
            values = clear_padding(values, tf.sequence_mask(lengths, tf.shape(values)[1]))
        total = tf.reduce_sum(tf.cast(values, tf.float32), 1, keepdims=True)
        return tf.squeeze(self.head(total / tf.cast(lengths, tf.float32)[:, None, None]), 1)
