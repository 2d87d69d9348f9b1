"""What an LSTM and a GRU do in one step, forwards and backwards.

Both map `[..., 4 * units]` gates and a state to an output and a new state, so one loop runs either.
"""

from typing import Any

import tensorflow as tf

Pair = tuple[tf.Tensor, tf.Tensor]

_sigmoid_slope, _tanh_slope = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad


class Cell:
    """A step, and its gradient in two parts: what can be computed ahead, and what cannot."""

    def forward(self, gates: tf.Tensor, state: tf.Tensor) -> Pair:
        """Return the output and the new state."""
        raise NotImplementedError

    def slopes(
        self, gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        """Return the derivatives that `backward` needs."""
        raise NotImplementedError

    def backward(self, output: tf.Tensor, state: tf.Tensor, *slopes: tf.Tensor) -> Pair:
        """Carry the gradients of the output and the new state back to the gates and the old one."""
        raise NotImplementedError

    def tuned(self, gates: tf.Tensor, state: tf.Tensor) -> Any:
        """`forward`, with a gradient that keeps three tensors for each step in place of twenty."""

        @tf.custom_gradient
        def step(gates: tf.Tensor, state: tf.Tensor) -> Any:
            output, after = self.forward(gates, state)

            def gradient(output_error: tf.Tensor, state_error: tf.Tensor) -> Pair:
                return self.backward(output_error, state_error, *self.slopes(gates, state, after))

            return (output, after), gradient

        return step(gates, state)


class LSTMCell(Cell):
    """Its gates are input, forget, candidate and output."""

    def forward(self, gates: tf.Tensor, state: tf.Tensor) -> Pair:
        admit, keep, candidate, emit = tf.split(gates, 4, -1)
        state = tf.sigmoid(keep) * state + tf.sigmoid(admit) * tf.tanh(candidate)
        return tf.sigmoid(emit) * tf.tanh(state), state

    def slopes(
        self, gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        admit, keep, _, emit = tf.split(tf.sigmoid(gates), 4, -1)
        candidate, shown = tf.tanh(tf.split(gates, 4, -1)[2]), tf.tanh(after)
        by_gates = [
            _sigmoid_slope(y=admit, dy=candidate),
            _sigmoid_slope(y=keep, dy=before),
            _tanh_slope(y=candidate, dy=admit),
            _sigmoid_slope(y=emit, dy=shown),
        ]
        return tf.concat(by_gates, -1), _tanh_slope(y=shown, dy=emit), keep

    def backward(self, output: tf.Tensor, state: tf.Tensor, *slopes: tf.Tensor) -> Pair:
        by_gates, by_state, keep = slopes
        state += output * by_state
        return tf.concat([state, state, state, output], -1) * by_gates, state * keep


class GRUCell(Cell):
    """Its gates are update, reset, and the candidate's shares from the input and from the state."""

    def forward(self, gates: tf.Tensor, state: tf.Tensor) -> Pair:
        keep, _, _, candidate = self._open(gates)
        state = candidate + keep * (state - candidate)
        # A gradient needs two tensors, to tell the output's share from the state's.
        return tf.identity(state), state

    def slopes(
        self, gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        keep, reset, recalled, candidate = self._open(gates)
        inner = _tanh_slope(y=candidate, dy=1 - keep)
        by_gates = [
            _sigmoid_slope(y=keep, dy=before - candidate),
            _sigmoid_slope(y=reset, dy=inner * recalled),
            inner,
            inner * reset,
        ]
        return tf.concat(by_gates, -1), keep

    def backward(self, output: tf.Tensor, state: tf.Tensor, *slopes: tf.Tensor) -> Pair:
        by_gates, keep = slopes
        state += output
        return tf.concat([state] * 4, -1) * by_gates, state * keep

    def _open(self, gates: tf.Tensor) -> tuple[tf.Tensor, ...]:
        keep, reset, fresh, recalled = tf.split(gates, 4, -1)
        reset = tf.sigmoid(reset)
        return tf.sigmoid(keep), reset, recalled, tf.tanh(fresh + reset * recalled)
