"""The two networks that read the text: one for its sounds, and ALBERT for its prosody."""

from typing import Any

import keras
import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding, lengths_of
from tensorflow_tts.layers.blocks import AttentionBlock, StackSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Table
from tensorflow_tts.layers.normalization import LayerNorm
from tensorflow_tts.layers.purpose import is_for_tflite
from tensorflow_tts.layers.randomness import dropout
from tensorflow_tts.layers.recurrent import LSTM, Bidirectional
from tensorflow_tts.models.styletts2.adain import SLOPE
from tensorflow_tts.models.styletts2.settings import AlbertSettings, StyleTTS2Settings

_ALBERT_EPSILON = 1e-12


class PhonemeEncoder(Layer):
    """Convolutions and a bidirectional LSTM. The decoder reads its output."""

    def __init__(self, settings: StyleTTS2Settings, symbols: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width, self.rate = settings.channels, settings.dropout
        self.symbols = Table("symbols", symbols, width)
        self.convs = [Conv(width, width, settings.text_kernel) for _ in range(settings.text_layers)]
        self.norms = [LayerNorm(width) for _ in self.convs]
        self.lstm = Bidirectional(LSTM, width, width // 2)

    def call(self, ids: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, tokens]` to float32 `[batch, tokens, channels]`."""
        values = self.symbols(ids)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            values = tf.nn.leaky_relu(norm(conv(clear_padding(values, valid))), SLOPE)
            values = dropout(values, self.rate, training)
        return self.lstm(values, lengths_of(valid), training=training)


class Albert(Layer):
    """ALBERT (arXiv 1909.11942): narrow embeddings, and one transformer layer used many times."""

    def __init__(self, settings: AlbertSettings, symbols: int, outputs: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        narrow, wide, self.passes = settings.embedding_channels, settings.channels, settings.passes
        self.symbols = Table("symbols", symbols, narrow)
        spread = keras.initializers.RandomNormal(0, 0.1)
        self.positions = self.weight("positions", (settings.positions, narrow), spread)
        self.norm = LayerNorm(narrow, _ALBERT_EPSILON)
        self.widen = Conv(narrow, wide)
        self.block = AttentionBlock(
            StackSettings(
                channels=wide,
                inner_channels=settings.inner_channels,
                kernel=1,
                heads=settings.heads,
                head_channels=wide // settings.heads,
                activation="gelu_new",
                dropout=0.0,
                attention_dropout=0.0,
                norm_epsilon=_ALBERT_EPSILON,
            )
        )
        self.projection = Conv(wide, outputs)

    def call(self, ids: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        """Map `[batch, tokens]` to `[batch, tokens, outputs]`."""
        places = tf.minimum(tf.range(tf.shape(ids)[1]), self.positions.shape[0] - 1)
        positions = self.cast(tf.gather(tf.convert_to_tensor(self.positions), places))
        values = self.widen(self.norm(self.symbols(ids) + positions))
        if is_for_tflite():
            # XNNPACK keeps its own copy of the weights for each operation that uses them.
            def step(count: tf.Tensor, values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
                return count + 1, tf.ensure_shape(self.block(values, valid), values.shape)

            _, values = tf.while_loop(lambda count, _: count < self.passes, step, (0, values))
            return self.projection(values)
        for _ in range(self.passes):
            values = self.block(values, valid)
        return self.projection(values)
