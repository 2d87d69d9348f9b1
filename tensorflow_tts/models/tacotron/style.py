"""Style encoders, which take a speaking style from a reference: GST and Capacitron."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding, lengths_of
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.normalization import LayerNorm
from tensorflow_tts.layers.recurrent import LSTM
from tensorflow_tts.models.tacotron.decoder import Memory

# The KL term's gradient grows without limit as a variance nears zero or infinity.
MAX_LOG_VARIANCE = 10.0
_MOMENTUM = 0.99


@dataclass(frozen=True)
class StyleSettings:
    """The kind and size of the style encoder.

    Attributes:
        kind: Global style `tokens` (arXiv 1803.09017) or `capacitron` (arXiv 1906.03402).
        channels: The width of the style vector.
        reference: The channels of each convolution over the reference, which halves its length.
    """

    kind: Literal["tokens", "capacitron"] = "tokens"
    channels: int = 128
    reference: tuple[int, ...] = (128,) * 6
    units: int = 128
    tokens: int = 10
    heads: int = 4

    def __post_init__(self) -> None:
        require_positive(self, "channels", "reference", "units", "tokens", "heads")
        require(
            self.kind != "tokens" or self.channels % self.heads == 0,
            f"channels ({self.channels}) must be a multiple of heads ({self.heads}).",
        )


class StyleEncoder(Layer):
    """Encodes a reference mel as one vector, and adds it to every encoder output.

    Attributes:
        usual: The running mean of that vector in training. It is used when there is no reference.
    """

    def __init__(self, settings: StyleSettings, bands: int, memory: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        widths = [bands, *settings.reference]
        self.convs = [Conv(before, after, 3, stride=2) for before, after in pairwise(widths)]
        self.norms = [LayerNorm(width) for width in widths[1:]]
        self.lstm = LSTM(widths[-1], settings.units)
        kind = GlobalStyleTokens if settings.kind == "tokens" else CapacitronPosterior
        self.bottleneck = kind(settings, memory)
        self.projection = Conv(settings.channels, memory, dtype="float32")
        self.usual = self.weight("usual", (settings.channels,), "zeros", trainable=False)

    def call(
        self,
        memory: Memory,
        mel: tf.Tensor,
        lengths: tf.Tensor,
        *,
        strength: tf.Tensor | None = None,
        noise: tf.Tensor | None = None,
        training: bool = False,
    ) -> tuple[Memory, tf.Tensor | None]:
        """Return the memory with the style added, and Capacitron's `[batch]` KL divergence.

        Args:
            memory: The encoded text.
            mel: The reference, as normalised `[batch, frames, bands]`.
            lengths: Its int32 `[batch]` lengths.
            strength: `[batch]`, from 0 for the mean style to 1 for the reference's.
            noise: Standard normal `[batch, 1, channels]`, to sample Capacitron's posterior.
            training: Whether to update the mean style.
        """
        vector, divergence = self.bottleneck(
            self._encode_reference(mel, lengths, training), memory, noise
        )
        usual = tf.convert_to_tensor(self.usual)
        if training and self.trainable:
            self.usual.assign(usual + (1 - _MOMENTUM) * (tf.reduce_mean(vector, [0, 1]) - usual))
        if strength is not None:
            vector = usual + strength[:, None, None] * (vector - usual)
        values = clear_padding(memory.values + self.projection(vector), memory.valid)
        return Memory(values, memory.valid), divergence

    def _encode_reference(self, values: tf.Tensor, lengths: tf.Tensor, training: bool) -> tf.Tensor:
        for conv, norm in zip(self.convs, self.norms, strict=True):
            valid = tf.sequence_mask(lengths, tf.shape(values)[1])
            values = tf.nn.relu(norm(conv(clear_padding(values, valid))))
            lengths = (lengths + 1) // 2
        outputs = self.lstm(tf.transpose(values, [1, 0, 2]), training=training)
        last = tf.cast(tf.equal(tf.range(tf.shape(values)[1])[:, None], lengths - 1), tf.float32)
        return tf.reduce_sum(outputs * last[..., None], 0)[:, None]


class GlobalStyleTokens(Layer):
    """Global style tokens (GST): multi-head attention over a few learned vectors."""

    def __init__(self, settings: StyleSettings, memory: int) -> None:
        super().__init__(dtype="float32")
        self.heads, width = settings.heads, settings.channels // settings.heads
        spread = keras.initializers.RandomNormal(0, 0.5)
        self.tokens = self.weight("tokens", (1, settings.tokens, width), spread)
        self.query = Conv(settings.units, settings.channels, dtype="float32")
        self.key = Conv(width, settings.channels, bias=False, dtype="float32")
        self.value = Conv(width, settings.channels, bias=False, dtype="float32")

    def call(self, summary: tf.Tensor, memory: Memory, noise: Any) -> tuple[tf.Tensor, None]:
        tokens, width = tf.tanh(self.tokens), self.tokens.shape[-1]
        query, key, value = (
            tf.transpose(tf.reshape(each, [-1, self.heads, width]), [1, 0, 2])
            for each in (self.query(summary), self.key(tokens), self.value(tokens))
        )
        weights = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) * width**-0.5)
        mixed = tf.transpose(tf.matmul(weights, value), [1, 0, 2])
        return tf.reshape(mixed, [-1, 1, self.heads * width]), None


class CapacitronPosterior(Layer):
    """Capacitron's diagonal Gaussian, given the reference and the text."""

    def __init__(self, settings: StyleSettings, memory: int) -> None:
        super().__init__(dtype="float32")
        self.hidden = Conv(settings.units + memory, settings.units, dtype="float32")
        self.mean = Conv(settings.units, settings.channels, dtype="float32")
        self.spread = Conv(settings.units, settings.channels, dtype="float32")

    def call(self, summary: tf.Tensor, memory: Memory, noise: Any) -> tuple[tf.Tensor, tf.Tensor]:
        count = tf.maximum(tf.cast(lengths_of(memory.valid), tf.float32), 1.0)[:, None, None]
        text = tf.reduce_sum(memory.values, 1, keepdims=True) / count
        hidden = tf.tanh(self.hidden(tf.concat([summary, text], -1)))
        mean = self.mean(hidden)
        log_variance = MAX_LOG_VARIANCE * tf.tanh(self.spread(hidden) / MAX_LOG_VARIANCE)
        divergence = tf.square(mean) + tf.exp(log_variance) - 1 - log_variance
        vector = mean if noise is None else mean + noise * tf.exp(log_variance / 2)
        return vector, tf.reduce_sum(divergence, [1, 2]) / 2
