"""Tacotron 2's post-net, which FastSpeech uses too."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.normalization import BatchNorm
from tensorflow_tts.layers.randomness import dropout


@dataclass(frozen=True)
class PostnetSettings:
    """A post-net's size. With no layers there is none."""

    layers: int = 5
    channels: int = 512
    kernel: int = 5
    dropout: float = 0.1

    def __post_init__(self) -> None:
        require_positive(self, "layers", or_zero=True)
        require_positive(self, "channels", "kernel")
        require_fraction(self, "dropout")


class Postnet(Layer):
    """Convolutions with batch norm that compute a correction to mel frames."""

    def __init__(self, settings: PostnetSettings, inputs: int, outputs: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = settings.dropout
        widths = [inputs, *[settings.channels] * (settings.layers - 1), outputs]
        self.convs = [Conv(before, after, settings.kernel) for before, after in pairwise(widths)]
        self.norms = [BatchNorm(width) for width in widths[1:]]
        # At full scale the first corrections would be as large as the mel itself.
        self.norms[-1].scale.assign(tf.fill([outputs], 0.1))

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, inputs]` to float32 `[batch, time, outputs]`, zero on padding."""
        for conv, norm in zip(self.convs, self.norms, strict=True):
            values = norm(conv(clear_padding(values, valid)), valid, training=training)
            if conv is not self.convs[-1]:
                values = tf.tanh(values)
            values = dropout(values, self.rate, training)
        return clear_padding(tf.cast(values, tf.float32), valid)
