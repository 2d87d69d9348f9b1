"""LSTMs, and the matrix product that makes their loops quick to train."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding


class LoopProduct:
    """Computes `offsets[t] + rows @ kernel` inside a loop, and the kernel's gradient outside it.

    Left to itself, TensorFlow adds a kernel-sized gradient in every turn of the backward loop.
    But that sum is one large product of all the rows with the gradient of `offsets`. So the loop
    must take its offsets from this object, and `close` must be given the rows afterwards.

    Args:
        kernel: `[..., inputs, outputs]`, in the precision of the product.
        offsets: Float32 `[time, ..., rows, outputs]`.
    """

    def __init__(self, kernel: tf.Tensor, offsets: tf.Tensor) -> None:
        self._kernel = tf.stop_gradient(kernel)
        # A product with a few rows is several times slower when it has to transpose.
        self._transposed = tf.linalg.matrix_transpose(self._kernel)
        self._rows: tf.Tensor = None

        @tf.custom_gradient
        def watched(offsets: tf.Tensor, kernel: tf.Tensor) -> Any:
            def gradient(upstream: tf.Tensor) -> Any:
                rows, errors = (_merge_time(each, kernel.dtype) for each in (self._rows, upstream))
                return upstream, tf.matmul(rows, errors, transpose_a=True)

            return tf.identity(offsets), gradient

        self.offsets = watched(offsets, kernel)

    def __call__(self, rows: tf.Tensor, offset: tf.Tensor) -> tf.Tensor:
        @tf.custom_gradient
        def product(rows: tf.Tensor, offset: tf.Tensor) -> Any:
            def gradient(upstream: tf.Tensor) -> Any:
                return multiply(upstream, self._transposed), upstream

            return offset + multiply(rows, self._kernel), gradient

        return product(rows, offset)

    def close(self, rows: tf.Tensor) -> None:
        """Record the `[time, ..., rows, inputs]` that the loop multiplied."""
        self._rows = rows


def _merge_time(values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    if values.shape.rank == 3:
        return tf.cast(tf.reshape(values, [-1, tf.shape(values)[-1]]), dtype)
    shape = tf.shape(values)
    return tf.cast(tf.reshape(tf.transpose(values, [1, 0, 2, 3]), [shape[1], -1, shape[3]]), dtype)


def multiply(rows: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """Multiply in the kernel's precision. Recurrent state stays float32, or errors would add up."""
    return tf.cast(tf.matmul(tf.cast(rows, kernel.dtype), kernel), tf.float32)


def delayed(values: tf.Tensor) -> tf.Tensor:
    """Shift `[time, ...]` one step later, starting from zeros."""
    return tf.concat([tf.zeros_like(values[:1]), values[:-1]], 0)


def lstm_cell(gates: tf.Tensor, cell: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the output and the new cell, from input, forget, candidate and output gates."""
    admit, keep, candidate, emit = tf.split(gates, 4, -1)
    cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
    return tf.sigmoid(emit) * tf.tanh(cell), cell


class LSTM(Layer):
    """An LSTM with one kernel, whose rows are the inputs' and then the previous output's."""

    def __init__(self, inputs: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        limit = (3 / (inputs + units)) ** 0.5
        spread = keras.initializers.RandomUniform(-limit, limit)
        self.kernel = self.weight("kernel", (inputs + units, 4 * units), spread)
        remember = np.repeat(np.float32([0, 1, 0, 0]), units)
        self.bias = self.weight("bias", (4 * units,), remember)

    def call(self, values: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[time, batch, inputs]` to float32 `[time, batch, units]`."""
        return _unroll(*self.hoist(values), training)

    def hoist(self, values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Apply the kernel's first rows to all of `[time, batch, channels]` at once.

        Returns:
            That share of the gates, with the bias, and the rest of the kernel.
        """
        channels, shape = values.shape[-1], tf.shape(values)
        known, rest = tf.split(self.cast(self.kernel), [channels, -1])
        gates = tf.nn.bias_add(multiply(tf.reshape(values, [-1, channels]), known), self.bias)
        return tf.reshape(gates, [shape[0], shape[1], 4 * self.units]), rest

    def step(
        self, inputs: list[tf.Tensor], state: tuple[tf.Tensor, tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Advance the output and the cell by one step of float32 `[batch, channels]` inputs."""
        gates = multiply(tf.concat([*inputs, state[0]], -1), self.cast(self.kernel))
        return lstm_cell(tf.nn.bias_add(gates, self.bias), state[1])


class BidirectionalLSTM(Layer):
    """Two LSTMs that read each sequence from its two ends, in one loop."""

    def __init__(self, inputs: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.forward, self.backward = LSTM(inputs, units), LSTM(inputs, units)

    def call(self, values: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, inputs]` to float32 `[batch, time, 2 * units]`, zero on padding."""
        values = tf.transpose(tf.cast(values, tf.float32), [1, 0, 2])
        turned = tf.reverse_sequence(values, lengths, 0, 1)
        gates, kernels = zip(self.forward.hoist(values), self.backward.hoist(turned), strict=True)
        ahead, back = tf.unstack(_unroll(tf.stack(gates, 1), tf.stack(kernels), training), 2, 1)
        both = tf.concat([ahead, tf.reverse_sequence(back, lengths, 0, 1)], -1)
        valid = tf.sequence_mask(lengths, tf.shape(values)[0])
        return clear_padding(tf.transpose(both, [1, 0, 2]), valid)


def _unroll(gates: tf.Tensor, kernel: tf.Tensor, training: bool) -> tf.Tensor:
    """Return the outputs, given the inputs' share of `[time, ..., 4 * units]` gates."""
    # Exports must not hold custom gradients.
    product = LoopProduct(kernel, gates) if training else None

    def step(state: tuple[tf.Tensor, tf.Tensor], offset: tf.Tensor) -> Any:
        output, cell = state
        total = product(output, offset) if product else offset + multiply(output, kernel)
        return lstm_cell(total, cell)

    start = tf.zeros_like(gates[0, ..., : kernel.shape[-2]])
    outputs, _ = tf.scan(step, product.offsets if product else gates, (start, start))
    if product:
        product.close(delayed(outputs))
    return outputs
