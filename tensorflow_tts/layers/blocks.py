"""Stacks of attention or convolution blocks, for encoders and decoders."""

from dataclasses import dataclass
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import ACTIVATIONS, Activation, Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv, DepthwiseConv
from tensorflow_tts.layers.embeddings import sinusoids
from tensorflow_tts.layers.normalization import LayerNorm
from tensorflow_tts.layers.randomness import dropout


@dataclass(frozen=True)
class StackSettings:
    """An encoder or decoder.

    Attributes:
        block: FastSpeech's self-attention block, or a ConvNeXt-style convolution block.
        layers: Number of blocks.
        channels: Width between blocks.
        inner_channels: Width inside a block.
        kernel: Width in time of a block's convolutions.
        heads: Attention heads.
        head_channels: Width of one head.
    """

    block: Literal["attention", "convolution"] = "attention"
    layers: int = 4
    channels: int = 384
    inner_channels: int = 1024
    kernel: int = 3
    heads: int = 2
    head_channels: int = 192
    activation: Activation = "mish"
    dropout: float = 0.1
    attention_dropout: float = 0.1
    norm_epsilon: float = 1e-5

    def __post_init__(self) -> None:
        require_positive(self, "layers", "channels", "inner_channels", "kernel")
        require_positive(self, "heads", "head_channels", "norm_epsilon")
        require_fraction(self, "dropout", "attention_dropout")


def _quiet() -> keras.initializers.Initializer:
    # A branch that starts small leaves the block near the identity, which needs little warm-up.
    return keras.initializers.VarianceScaling(0.1)


class SelfAttention(Layer):
    """Multi-head attention of a sequence to its own real steps."""

    def __init__(self, settings: StackSettings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = settings
        inner = settings.heads * settings.head_channels
        self.query = Conv(settings.channels, inner)
        self.key = Conv(settings.channels, inner)
        self.value = Conv(settings.channels, inner)
        self.merge = Conv(inner, settings.channels, initializer=_quiet())

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape, given boolean `[batch, time]`."""
        heads, width = self.settings.heads, self.settings.head_channels
        batch = tf.shape(values)[0]
        query, key, value = (
            tf.transpose(tf.reshape(project(values), [batch, -1, heads, width]), [0, 2, 1, 3])
            for project in (self.query, self.key, self.value)
        )
        scores = tf.cast(tf.matmul(query * width**-0.5, key, transpose_b=True), tf.float32)
        scores += tf.reshape(tf.cast(valid, tf.float32) - 1, [batch, 1, 1, -1]) * 1e9
        weights = dropout(
            self.cast(tf.nn.softmax(scores)), self.settings.attention_dropout, training
        )
        mixed = tf.transpose(tf.matmul(weights, value), [0, 2, 1, 3])
        return self.merge(tf.reshape(mixed, [batch, -1, heads * width]))


class AttentionBlock(Layer):
    """Self-attention, then two convolutions, each followed by a layer norm."""

    def __init__(self, settings: StackSettings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = settings
        outer, inner = settings.channels, settings.inner_channels
        self.attention = SelfAttention(settings)
        self.attention_norm = LayerNorm(outer, settings.norm_epsilon)
        self.expand = Conv(outer, inner, settings.kernel)
        self.contract = Conv(inner, outer, settings.kernel, initializer=_quiet())
        self.norm = LayerNorm(outer, settings.norm_epsilon)

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape. Padding holds no useful values."""
        rate = self.settings.dropout
        attended = dropout(self.attention(values, valid, training=training), rate, training)
        values = clear_padding(self.attention_norm(values + attended), valid)
        inner = clear_padding(ACTIVATIONS[self.settings.activation](self.expand(values)), valid)
        return self.norm(values + dropout(self.contract(inner), rate, training))


class ConvolutionBlock(Layer):
    """A depthwise convolution and a two-layer network, on a residual path."""

    def __init__(self, settings: StackSettings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = settings
        outer, inner = settings.channels, settings.inner_channels
        self.mix = DepthwiseConv(outer, settings.kernel)
        self.norm = LayerNorm(outer, settings.norm_epsilon)
        self.expand = Conv(outer, inner)
        self.contract = Conv(inner, outer, initializer=_quiet())

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape. Padding holds no useful values."""
        mixed = self.norm(self.mix(clear_padding(values, valid)))
        inner = ACTIVATIONS[self.settings.activation](self.expand(mixed))
        return values + dropout(self.contract(inner), self.settings.dropout, training)


class Stack(Layer):
    """Blocks in a row. Attention blocks get position codes; convolutions need none."""

    def __init__(self, settings: StackSettings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.attends = settings.block == "attention"
        block = AttentionBlock if self.attends else ConvolutionBlock
        self.blocks = [block(settings) for _ in range(settings.layers)]
        self.norm = None if self.attends else LayerNorm(settings.channels, settings.norm_epsilon)

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape, zero on padding."""
        if self.attends:
            values += self.cast(sinusoids(tf.shape(values)[1], values.shape[-1]))
        for block in self.blocks:
            values = block(values, valid, training=training)
        return clear_padding(values if self.norm is None else self.norm(values), valid)
