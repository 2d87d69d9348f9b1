"""Tacotron's attention: location-sensitive attention and dynamic convolution attention.

Both compute in float32, whatever the model's precision.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.base import Layer

# Maps a `[batch, units]` query and the `[batch, tokens]` state to energies of the state's shape.
Energies = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]
# How many tokens attention may look behind and ahead of its last peak.
Window = tuple[Any, Any]

_MASKED = -1e9
_PRIOR_STEPS, _PRIOR_ALPHA, _PRIOR_BETA = 10, 0.1, 0.9
# A token with a lower prior is masked. Clipping the prior would let attention jump back.
_MIN_PRIOR = 1e-12


@dataclass(frozen=True)
class AttentionSettings:
    """The kind and size of attention.

    Attributes:
        kind: `location` is location-sensitive attention (arXiv 1506.07503), which uses the content
            and the earlier alignments. `dynamic` is dynamic convolution attention
            (arXiv 1910.10288), which ignores the content and can only move forward.
    """

    kind: Literal["location", "dynamic"] = "location"
    channels: int = 128
    filters: int = 32
    kernel: int = 31

    def __post_init__(self) -> None:
        require_positive(self, "channels", "filters", "kernel")
        require(
            self.kind != "dynamic" or self.kernel > 2 * _PRIOR_STEPS,
            f"dynamic attention needs a kernel above {2 * _PRIOR_STEPS}, not {self.kernel}.",
        )


class DecoderAttention(Layer):
    """Additive attention with location features, which are convolutions of a per-token state."""

    def __init__(self, settings: AttentionSettings, units: int, **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.width, channels = settings.kernel, settings.channels
        self.query = self.matrix("query", units, channels)
        self.filters = self.matrix("filters", self.width, settings.filters)
        self.location = self.matrix("location", settings.filters, channels)
        self.score = self.matrix("score", channels, 1)

    def matrix(self, name: str, rows: int, columns: int) -> Any:
        """Add a weight matrix."""
        return self.weight(name, (rows, columns), "glorot_uniform")

    def initial_state(self, valid: tf.Tensor) -> tf.Tensor:
        """Return the state before the first step."""
        return tf.zeros_like(valid, tf.float32)

    def next_state(self, state: tf.Tensor, alignment: tf.Tensor) -> tf.Tensor:
        """Return the state after a step. By default it is the cumulative alignment."""
        return state + alignment

    def prepare(self, memory: tf.Tensor) -> Energies:
        """Precompute what all steps share for `[batch, tokens, channels]` encoder outputs."""
        raise NotImplementedError

    def _sliding_windows(self, state: tf.Tensor) -> tf.Tensor:
        """Return `[batch, width, tokens]`, which turns a convolution into a matrix product."""
        batch, tokens, left = tf.shape(state)[0], tf.shape(state)[1], (self.width - 1) // 2
        padded = tf.pad(state, [[0, 0], [left, self.width - 1 - left]])
        # Tiling the row and reshaping it into rows that are one longer shifts each row by one.
        repeats = tf.reshape(tf.tile(padded[:, None], [1, self.width + 1, 1]), [batch, -1])
        repeats = tf.slice(repeats, [0, 0], [-1, self.width * (tokens + self.width)])
        return tf.slice(tf.reshape(repeats, [batch, self.width, -1]), [0, 0, 0], [-1, -1, tokens])

    def _to_energies(self, hidden: tf.Tensor, score: tf.Tensor) -> tf.Tensor:
        flat = tf.reshape(tf.tanh(hidden), [-1, score.shape[0]])
        return tf.reshape(tf.matmul(flat, score), tf.shape(hidden)[:2])


class LocationSensitiveAttention(DecoderAttention):
    """Location-sensitive attention, as in Tacotron 2."""

    def __init__(self, settings: AttentionSettings, units: int, memory: int) -> None:
        super().__init__(settings, units)
        self.keys = self.matrix("keys", memory, settings.channels)

    def prepare(self, memory: tf.Tensor) -> Energies:
        keys = tf.matmul(memory, self.keys)
        query_kernel, score = tf.convert_to_tensor(self.query), tf.convert_to_tensor(self.score)
        # No activation separates the convolution from its projection, so they are folded together.
        filters = tf.tile(tf.matmul(self.filters, self.location)[None], [tf.shape(keys)[0], 1, 1])

        def energies(query: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
            location = tf.matmul(self._sliding_windows(state), filters, transpose_a=True)
            projected_query = tf.expand_dims(tf.matmul(query, query_kernel), 1)
            return self._to_energies(tf.add_n([keys, location]) + projected_query, score)

        return energies


class DynamicConvolutionAttention(DecoderAttention):
    """Dynamic convolution attention: static filters, query-dependent filters and a prior."""

    def __init__(self, settings: AttentionSettings, units: int) -> None:
        super().__init__(settings, units)
        channels = settings.channels
        self.query_bias = self.weight("query_bias", (channels,), "zeros")
        self.dynamic_filters = self.matrix("dynamic", channels, self.width * settings.filters)
        self.dynamic_location = self.matrix("dynamic_location", settings.filters, channels)
        self.bias = self.weight("bias", (channels,), "zeros")

    def initial_state(self, valid: tf.Tensor) -> tf.Tensor:
        return tf.cast(valid & tf.equal(tf.range(tf.shape(valid)[1]), 0)[None], tf.float32)

    def next_state(self, state: tf.Tensor, alignment: tf.Tensor) -> tf.Tensor:
        return alignment

    def prepare(self, memory: tf.Tensor) -> Energies:
        weights = self.query, self.query_bias, self.dynamic_filters, self.dynamic_location
        query_kernel, query_bias, generator, projection = map(tf.convert_to_tensor, weights)
        bias, score = tf.convert_to_tensor(self.bias), tf.convert_to_tensor(self.score)
        static, prior = tf.matmul(self.filters, self.location), _prior_filter(self.width)

        def energies(query: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
            generated = tf.tanh(tf.nn.bias_add(tf.matmul(query, query_kernel), query_bias))
            generated = tf.reshape(tf.matmul(generated, generator), [-1, projection.shape[0]])
            filters = static + tf.reshape(tf.matmul(generated, projection), [-1, *static.shape])
            windows = self._sliding_windows(state)
            hidden = tf.nn.bias_add(tf.matmul(windows, filters, transpose_a=True), bias)
            reach = tf.reduce_sum(windows * prior, 1)
            ruled_out = tf.cast(reach < _MIN_PRIOR, tf.float32) * _MASKED
            return self._to_energies(hidden, score) + tf.math.log(reach + _MIN_PRIOR) + ruled_out

        return energies


def _prior_filter(width: int) -> np.ndarray:
    """Return the beta-binomial prior over forward moves, as a `[width, 1]` filter."""

    def log_beta(a: float, b: float) -> float:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    taps = np.zeros((width, 1), np.float32)
    for step in range(_PRIOR_STEPS + 1):
        weight = log_beta(step + _PRIOR_ALPHA, _PRIOR_STEPS - step + _PRIOR_BETA)
        weight -= log_beta(_PRIOR_ALPHA, _PRIOR_BETA)
        taps[(width - 1) // 2 - step] = math.comb(_PRIOR_STEPS, step) * math.exp(weight)
    return taps


def make_attention(settings: AttentionSettings, units: int, memory: int) -> DecoderAttention:
    """Return attention for queries of `units` channels over memory of `memory` channels."""
    if settings.kind == "dynamic":
        return DynamicConvolutionAttention(settings, units)
    return LocationSensitiveAttention(settings, units, memory)


def peak(alignment: tf.Tensor) -> tf.Tensor:
    """Return the int32 index of the most attended token."""
    return tf.argmax(alignment, -1, tf.int32)


def attend(
    energies: tf.Tensor, valid: tf.Tensor, previous: tf.Tensor, window: Window | None
) -> tf.Tensor:
    """Softmax `[batch, tokens]` energies over the real tokens inside the attention window."""
    if window is not None:
        offsets = tf.range(tf.shape(valid)[1])[None] - peak(previous)[:, None]
        valid &= (offsets >= -window[0]) & (offsets <= window[1])
    return tf.nn.softmax(tf.add_n([energies, tf.cast(~valid, tf.float32) * _MASKED]))
