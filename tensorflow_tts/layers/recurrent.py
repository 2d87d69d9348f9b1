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
                return upstream, _kernel_gradient(self._rows, upstream, kernel.dtype)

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


def _kernel_gradient(rows: tf.Tensor, errors: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    return tf.matmul(_merge_time(rows, dtype), _merge_time(errors, dtype), transpose_a=True)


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
        remember = np.repeat(np.array([0, 1, 0, 0], np.float32), units)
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
        # A plain bias would be fused with the product, into a kernel that is slow for one row.
        return lstm_cell(tf.add_n([gates, tf.broadcast_to(self.bias, tf.shape(gates))]), state[1])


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
    return _tuned_unroll(gates, kernel) if training else _run(gates, kernel)[0]


def _run(gates: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Return every step's output, cell and whole gates."""

    def step(state: Any, offset: tf.Tensor) -> Any:
        total = offset + multiply(state[0], kernel)
        return *lstm_cell(total, state[1]), total

    start = tf.zeros_like(gates[0, ..., : kernel.shape[-2]])
    return tuple(tf.scan(step, gates, (start, start, gates[0])))


@tf.custom_gradient
def _tuned_unroll(gates: tf.Tensor, kernel: tf.Tensor) -> Any:
    """`_run`, with a backward loop of eight operations and all else done for all steps at once."""
    outputs, cells, totals = _run(tf.stop_gradient(gates), tf.stop_gradient(kernel))

    def gradient(upstream: tf.Tensor) -> Any:
        transposed = tf.linalg.matrix_transpose(kernel)

        def step(state: Any, inputs: Any) -> Any:
            errors, cell_error = state
            output_error = inputs[0] + multiply(errors, transposed)
            return _cell_errors(output_error, cell_error, *inputs[1:])

        start = tf.zeros_like(totals[0]), tf.zeros_like(cells[0])
        slopes = _cell_slopes(totals, delayed(cells), cells)
        errors, _ = tf.scan(step, (upstream, *slopes), start, reverse=True)
        return errors, _kernel_gradient(delayed(outputs), errors, kernel.dtype)

    return outputs, gradient


@tf.custom_gradient
def tuned_lstm_cell(gates: tf.Tensor, cell: tf.Tensor) -> Any:
    """`lstm_cell`, with a gradient that keeps three tensors for each step in place of twenty."""
    output, after = lstm_cell(gates, cell)

    def gradient(output_error: tf.Tensor, cell_error: tf.Tensor) -> Any:
        return _cell_errors(output_error, cell_error, *_cell_slopes(gates, cell, after))

    return (output, after), gradient


def _cell_slopes(gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """Return the derivatives by the gates, of the output by the cell, and of cell by cell."""
    admit, keep, _, emit = tf.split(tf.sigmoid(gates), 4, -1)
    candidate, shown = tf.tanh(tf.split(gates, 4, -1)[2]), tf.tanh(after)
    sigmoid_slope, tanh_slope = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad
    by_gates = [
        sigmoid_slope(y=admit, dy=candidate),
        sigmoid_slope(y=keep, dy=before),
        tanh_slope(y=candidate, dy=admit),
        sigmoid_slope(y=emit, dy=shown),
    ]
    return tf.concat(by_gates, -1), tanh_slope(y=shown, dy=emit), keep


def _cell_errors(
    output: tf.Tensor, cell: tf.Tensor, by_gates: tf.Tensor, by_cell: tf.Tensor, keep: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Carry the gradients of the output and the new cell back to the gates and the old cell."""
    cell += output * by_cell
    return tf.concat([cell, cell, cell, output], -1) * by_gates, cell * keep
