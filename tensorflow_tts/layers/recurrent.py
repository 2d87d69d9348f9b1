"""LSTM and GRU layers, with hand-written gradients that make their loops fast to train."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.cells import Cell, GRUCell, LSTMCell, Pair
from tensorflow_tts.layers.purpose import is_for_conversion, uses_cudnn_rnn


class LoopProduct:
    """Computes `offsets[t] + rows @ kernel` inside a loop, and the kernel's gradient outside it.

    TensorFlow would add up a kernel-sized gradient in every iteration of the backward loop. The
    same sum is one large product of all the rows with the gradient of `offsets`. To get it, the
    loop must read its offsets from this object, and must then pass its rows to `close`.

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


class Recurrent(Layer):
    """A recurrent layer whose kernel stacks the input weights above the recurrent weights."""

    cell: Cell
    cudnn_mode: str

    def __init__(self, inputs: int, units: int, gates: int, bias: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        limit = (3 / (inputs + units)) ** 0.5
        spread = keras.initializers.RandomUniform(-limit, limit)
        self.kernel = self.weight("kernel", (inputs + units, gates * units), spread)
        self.bias = self.weight("bias", (4 * units,), bias)

    def gate_kernel(self) -> tf.Tensor:
        """Return the `[inputs + units, 4 * units]` matrix that makes the cell's gates."""
        return self.cast(self.kernel)

    def call(self, values: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[time, batch, inputs]` to float32 `[time, batch, units]`."""
        return _unroll(self.cell, *self.project_inputs(values), training)

    def cudnn_parts(self) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        """Return each gate's kernel, and the input biases and then the recurrent ones.

        The gates are in cuDNN's order.
        """
        raise NotImplementedError

    def run_cudnn(self, values: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """Do what `call` does, in one GPU kernel."""
        kernels, biases = self.cudnn_parts()
        matrices = [k[: -self.units] for k in kernels] + [k[-self.units :] for k in kernels]
        flat = [tf.reshape(tf.transpose(matrix), [-1]) for matrix in matrices]
        start = tf.zeros([1, tf.shape(values)[1], self.units])
        outputs = tf.raw_ops.CudnnRNNV3(
            input=values,
            input_h=start,
            input_c=start if self.cudnn_mode == "lstm" else 0.0,
            params=tf.concat(flat + biases, 0),
            sequence_lengths=lengths,
            rnn_mode=self.cudnn_mode,
        )
        return outputs[0]

    def project_inputs(self, values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Apply the input weights to all steps of `[time, batch, channels]` at once.

        Returns:
            The inputs' contribution to the gates, with the bias, and the rest of the kernel.
        """
        channels, shape = values.shape[-1], tf.shape(values)
        known, rest = tf.split(self.gate_kernel(), [channels, -1])
        gates = tf.nn.bias_add(multiply(tf.reshape(values, [-1, channels]), known), self.bias)
        return tf.reshape(gates, [shape[0], shape[1], 4 * self.units]), rest

    def stepping(self) -> Callable[[list[tf.Tensor], Pair], Pair]:
        """Return a function that runs one step on float32 `[batch, channels]` inputs."""
        kernel = self.gate_kernel()

        def step(inputs: list[tf.Tensor], before: Pair) -> Pair:
            gates = multiply(tf.concat([*inputs, before[0]], -1), kernel)
            # A plain bias would be fused with the product, into a kernel that is slow for one row.
            gates = tf.add_n([gates, tf.broadcast_to(self.bias, tf.shape(gates))])
            return self.cell.forward(gates, before[1])

        return step


class LSTM(Recurrent):
    """An LSTM whose forget gate starts with a bias of 1."""

    cell = LSTMCell()
    cudnn_mode = "lstm"

    def __init__(self, inputs: int, units: int, **kwargs: Any) -> None:
        forget_bias = np.repeat(np.array([0, 1, 0, 0], np.float32), units)
        super().__init__(inputs, units, 4, forget_bias, **kwargs)

    def cudnn_parts(self) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        bias = tf.convert_to_tensor(self.bias)
        return tf.split(self.kernel, 4, 1), [tf.zeros_like(bias), bias]


class GRU(Recurrent):
    """A GRU whose reset gate acts after the product, as in cuDNN."""

    cell = GRUCell()
    cudnn_mode = "gru"

    def __init__(self, inputs: int, units: int, **kwargs: Any) -> None:
        super().__init__(inputs, units, 3, "zeros", **kwargs)

    def gate_kernel(self) -> tf.Tensor:
        gates, candidate = tf.split(self.cast(self.kernel), [2 * self.units, self.units], 1)
        rows = self.kernel.shape[0]
        of_state = self.cast(np.arange(rows)[:, None] >= rows - self.units)
        return tf.concat([gates, candidate * (1 - of_state), candidate * of_state], 1)

    def cudnn_parts(self) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        update, reset, candidate = tf.split(self.kernel, 3, 1)
        update_bias, reset_bias, input_bias, state_bias = tf.split(self.bias, 4)
        biases = [reset_bias, update_bias, input_bias, tf.zeros([2 * self.units]), state_bias]
        return [reset, update, candidate], biases


class Bidirectional(Layer):
    """A bidirectional RNN. Both directions run in one loop."""

    def __init__(self, kind: type[LSTM | GRU], inputs: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.forward, self.backward = kind(inputs, units), kind(inputs, units)

    def call(self, values: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Map `[batch, time, inputs]` to float32 `[batch, time, 2 * units]`, zero on padding."""
        values = tf.transpose(tf.cast(values, tf.float32), [1, 0, 2])
        flipped = tf.reverse_sequence(values, lengths, 0, 1)
        if training and uses_cudnn_rnn():
            ahead = self.forward.run_cudnn(values, lengths)
            back = self.backward.run_cudnn(flipped, lengths)
        elif is_for_conversion():
            ahead = _run_portably(self.forward.cell, *self.forward.project_inputs(values))
            back = _run_portably(self.backward.cell, *self.backward.project_inputs(flipped))
        else:
            projected = self.forward.project_inputs(values), self.backward.project_inputs(flipped)
            gates, kernels = zip(*projected, strict=True)
            outputs = _unroll(self.forward.cell, tf.stack(gates, 1), tf.stack(kernels), training)
            ahead, back = tf.unstack(outputs, 2, 1)
        both = tf.concat([ahead, tf.reverse_sequence(back, lengths, 0, 1)], -1)
        valid = tf.sequence_mask(lengths, tf.shape(values)[0])
        return clear_padding(tf.transpose(both, [1, 0, 2]), valid)


def _unroll(cell: Cell, gates: tf.Tensor, kernel: tf.Tensor, training: bool) -> tf.Tensor:
    """Run the cell over time, given the inputs' contribution to `[time, ..., 4 * units]` gates."""

    @tf.custom_gradient
    def with_gradient(gates: tf.Tensor, kernel: tf.Tensor) -> Any:
        """Keep the backward loop to eight operations, by computing the rest for all steps first."""
        outputs, states, totals = _run(cell, tf.stop_gradient(gates), tf.stop_gradient(kernel))

        def gradient(upstream: tf.Tensor) -> Any:
            transposed = tf.linalg.matrix_transpose(kernel)

            def step(later: Any, inputs: Any) -> Any:
                errors, state_error = later
                output_error = inputs[0] + multiply(errors, transposed)
                return cell.backward(output_error, state_error, *inputs[1:])

            start = tf.zeros_like(totals[0]), tf.zeros_like(states[0])
            derivatives = cell.derivatives(totals, delayed(states), states)
            errors, _ = tf.scan(step, (upstream, *derivatives), start, reverse=True)
            return errors, _kernel_gradient(delayed(outputs), errors, kernel.dtype)

        return outputs, gradient

    # Exports must not hold custom gradients.
    return with_gradient(gates, kernel) if training else _run(cell, gates, kernel)[0]


def _run(cell: Cell, gates: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """Return every step's output, state and whole gates."""

    def step(before: Any, offset: tf.Tensor) -> Any:
        total = offset + multiply(before[0], kernel)
        return *cell.forward(total, before[1]), total

    start = tf.zeros_like(gates[0, ..., : kernel.shape[-2]])
    return tuple(tf.scan(step, gates, (start, start, gates[0])))


def _run_portably(cell: Cell, gates: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """Return only the outputs, since TFLite copies all that a loop collects at each step."""
    steps, start = tf.shape(gates)[0], tf.zeros_like(gates[0, ..., : kernel.shape[-2]])

    def step(index: tf.Tensor, before: Pair, outputs: tf.TensorArray) -> Any:
        after = cell.forward(gates[index] + multiply(before[0], kernel), before[1])
        return index + 1, after, outputs.write(index, after[0])

    outputs = tf.TensorArray(tf.float32, steps, element_shape=start.shape)
    return tf.while_loop(lambda index, *_: index < steps, step, (0, (start, start), outputs))[
        2
    ].stack()
