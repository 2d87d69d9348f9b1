"""Stacks of attention or convolution blocks, for encoders and decoders."""

import math
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require, require_fraction, require_positive
from tensorflow_tts.layers.base import ACTIVATIONS, Activation, Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv, DepthwiseConv
from tensorflow_tts.layers.embeddings import sinusoids
from tensorflow_tts.layers.normalization import BatchNorm, LayerNorm
from tensorflow_tts.layers.randomness import dropout


@dataclass(frozen=True)
class StackSettings:
    """An encoder or decoder.

    Attributes:
        block: FastSpeech's self-attention block, Glow-TTS's with `relative` positions, a
            ConvNeXt-style `convolution` block, a `conformer` block that has self-attention before
            that, or SpeedySpeech's `residual` one.
        layers: Number of blocks.
        channels: Width between blocks.
        inner_channels: Width inside a block.
        kernel: Width in time of a block's convolutions.
        heads: Attention heads.
        head_channels: Width of one head.
        window: How far to either side relative attention tells positions apart.
        dilations: Those of residual blocks, repeated as needed.
    """

    block: Literal["attention", "relative", "convolution", "conformer", "residual"] = "attention"
    layers: int = 4
    channels: int = 384
    inner_channels: int = 1024
    kernel: int = 3
    heads: int = 2
    head_channels: int = 192
    window: int = 4
    dilations: tuple[int, ...] = (1,)
    activation: Activation = "mish"
    dropout: float = 0.1
    attention_dropout: float = 0.1
    norm_epsilon: float = 1e-5

    def __post_init__(self) -> None:
        require_positive(self, "layers", "channels", "inner_channels", "kernel")
        require_positive(self, "heads", "head_channels", "window", "dilations", "norm_epsilon")
        require(bool(self.dilations), "dilations is empty. List at least one, as in [1, 2, 4].")
        require_fraction(self, "dropout", "attention_dropout")

    @property
    def context(self) -> int | None:
        """How many steps on either side can change a step, or None if attention lets all."""
        if self.block == "residual":
            dilations = islice(cycle(self.dilations), self.layers)
            return sum(2 * math.ceil((self.kernel - 1) * each / 2) for each in dilations)
        return self.layers * (self.kernel // 2) if self.block == "convolution" else None


def _quiet() -> keras.initializers.Initializer:
    # A branch that starts small leaves the block near the identity, which needs little warm-up.
    return keras.initializers.VarianceScaling(0.1)


class RelativePositions(Layer):
    """A key and a value for each distance within a window, shared by heads (arXiv 1803.02155)."""

    def __init__(self, window: int, channels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.window, spread = window, keras.initializers.RandomNormal(0, channels**-0.5)
        self.keys = self.weight("keys", (channels, 2 * window + 1), spread)
        self.values = self.weight("values", (2 * window + 1, channels), spread)

    def scores(self, query: tf.Tensor) -> tf.Tensor:
        """Map `[batch, heads, time, channels]` to `[batch, heads, time, time]`."""
        return self._by_distance(tf.matmul(query, self.cast(self.keys)), gather=False)

    def mix(self, weights: tf.Tensor) -> tf.Tensor:
        """Map `[batch, heads, time, time]` to `[batch, heads, time, channels]`."""
        return tf.matmul(self._by_distance(weights, gather=True), self.cast(self.values))

    def _by_distance(self, values: tf.Tensor, gather: bool) -> tf.Tensor:
        """Spread a last axis of distances over positions, or gather positions into distances.

        Reading rows back with one column more or fewer shifts each row by its own index.
        """
        batch, heads, time, width = tf.unstack(tf.shape(values))
        side, distances = self.window, 2 * self.window + 1
        rows, wide = tf.reshape(values, [-1, time, width]), time + 2 * side
        if gather:
            flat = tf.reshape(tf.pad(rows, [[0, 0], [0, 0], [side, side]]), [batch * heads, -1])
            skewed = tf.reshape(tf.pad(flat, [[0, 0], [0, time]]), [-1, time, wide + 1])
            return tf.reshape(skewed[..., :distances], [batch, heads, time, distances])
        flat = tf.reshape(tf.pad(rows, [[0, 0], [0, 0], [0, time]]), [batch * heads, -1])
        skewed = tf.reshape(flat[:, : time * wide], [-1, time, wide])
        return tf.reshape(skewed[..., side:-side], [batch, heads, time, time])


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
        self.positions = None
        if settings.block == "relative":
            self.positions = RelativePositions(settings.window, settings.head_channels)

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape, given boolean `[batch, time]`."""
        heads, width = self.settings.heads, self.settings.head_channels
        batch = tf.shape(values)[0]
        query, key, value = (
            tf.transpose(tf.reshape(project(values), [batch, -1, heads, width]), [0, 2, 1, 3])
            for project in (self.query, self.key, self.value)
        )
        query *= width**-0.5
        scores = tf.cast(tf.matmul(query, key, transpose_b=True), tf.float32)
        if self.positions is not None:
            scores += tf.cast(self.positions.scores(query), tf.float32)
        scores += tf.reshape(tf.cast(valid, tf.float32) - 1, [batch, 1, 1, -1]) * 1e9
        weights = dropout(
            self.cast(tf.nn.softmax(scores)), self.settings.attention_dropout, training
        )
        mixed = tf.matmul(weights, value)
        if self.positions is not None:
            mixed += self.positions.mix(weights)
        mixed = tf.transpose(mixed, [0, 2, 1, 3])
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


class ConformerBlock(ConvolutionBlock):
    """Self-attention for the whole sentence's context, then a convolution block for its order."""

    def __init__(self, settings: StackSettings, **kwargs: Any) -> None:
        super().__init__(settings, **kwargs)
        self.attention_norm = LayerNorm(settings.channels, settings.norm_epsilon)
        self.attention = SelfAttention(settings)

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        attended = self.attention(self.attention_norm(values), valid, training=training)
        values += dropout(attended, self.settings.dropout, training)
        return super().call(values, valid, training)


class ResidualBlock(Layer):
    """Two dilated convolutions, each with a batch norm after it, on a residual path."""

    def __init__(self, settings: StackSettings, dilation: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings, width = settings, settings.channels
        self.convs = [Conv(width, width, settings.kernel, dilation=dilation) for _ in range(2)]
        self.norms = [BatchNorm(width) for _ in self.convs]
        # A norm undoes a small kernel, so here it is the scale that starts the branch small.
        self.norms[-1].scale.assign(tf.fill([width], 0.3))

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape. Padding holds no useful values."""
        inner, activation = values, ACTIVATIONS[self.settings.activation]
        for conv, norm in zip(self.convs, self.norms, strict=True):
            inner = norm(activation(conv(clear_padding(inner, valid))), valid, training=training)
        return values + dropout(inner, self.settings.dropout, training)


def _block(settings: StackSettings, index: int) -> Layer:
    if settings.block == "residual":
        return ResidualBlock(settings, settings.dilations[index % len(settings.dilations)])
    kinds = {"convolution": ConvolutionBlock, "conformer": ConformerBlock}
    return kinds.get(settings.block, AttentionBlock)(settings)


class Stack(Layer):
    """Blocks in a row. Plain attention gets position codes; the other kinds need none."""

    def __init__(self, settings: StackSettings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.coded = settings.block == "attention"
        self.blocks = [_block(settings, index) for index in range(settings.layers)]
        normed = isinstance(self.blocks[-1], AttentionBlock)
        self.norm = None if normed else LayerNorm(settings.channels, settings.norm_epsilon)

    def call(self, values: tf.Tensor, valid: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, channels]` to the same shape, zero on padding."""
        if self.coded:
            values += self.cast(sinusoids(tf.shape(values)[1], values.shape[-1]))
        for block in self.blocks:
            values = block(values, valid, training=training)
        return clear_padding(values if self.norm is None else self.norm(values), valid)
