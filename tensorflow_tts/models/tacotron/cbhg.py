"""Tacotron's CBHG block: a convolution bank, highway layers and a bidirectional GRU."""

from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.normalization import BatchNorm
from tensorflow_tts.layers.recurrent import GRU, Bidirectional


@dataclass(frozen=True)
class CBHGSettings:
    """A CBHG block.

    Attributes:
        bank: The widest convolution of the bank, which has one of each width up to it.
        channels: The width of each of those, of the highways, and of each direction of the GRU.
        projection_channels: The width between the two convolutions after the bank.
    """

    bank: int = 16
    channels: int = 128
    projection_channels: int = 128
    highways: int = 4

    def __post_init__(self) -> None:
        require_positive(self, "bank", "channels", "projection_channels", "highways")


class CBHG(Layer):
    """Maps `[batch, time, inputs]` to float32 `[batch, time, 2 * channels]`, zero on padding."""

    def __init__(self, settings: CBHGSettings, inputs: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width, inner = settings.channels, settings.projection_channels
        stacked = settings.bank * width
        self.bank = [Conv(inputs, width, taps) for taps in range(1, settings.bank + 1)]
        self.bank_norm = BatchNorm(stacked)
        self.projections = [Conv(stacked, inner, 3), Conv(inner, inputs, 3, bias=False)]
        self.norms = [BatchNorm(inner), BatchNorm(inputs)]
        self.bridge = Conv(inputs, width) if inputs != width else None
        self.highways = [Conv(width, 2 * width) for _ in range(settings.highways)]
        self.gru = Bidirectional(GRU, width, width)

    def call(self, values: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> tf.Tensor:
        valid = tf.sequence_mask(lengths, tf.shape(values)[1])
        values = clear_padding(self.cast(values), valid)
        hidden = tf.nn.relu(tf.concat([conv(values) for conv in self.bank], -1))
        hidden = self.bank_norm(hidden, valid, training=training)
        # Max-pooling with the previous step, instead of the next one, never reads padding.
        hidden = tf.maximum(hidden, tf.concat([hidden[:, :1], hidden[:, :-1]], 1))
        for conv, norm in zip(self.projections, self.norms, strict=True):
            hidden = conv(clear_padding(hidden, valid))
            hidden = hidden if norm is self.norms[-1] else tf.nn.relu(hidden)
            hidden = norm(hidden, valid, training=training)
        values += hidden
        if self.bridge is not None:
            values = self.bridge(values)
        for highway in self.highways:
            change, gate = tf.split(highway(values), 2, -1)
            # The gate starts mostly shut, so that the input is carried through.
            values += tf.sigmoid(gate - 1) * (tf.nn.relu(change) - values)
        return self.gru(values, lengths, training=training)
