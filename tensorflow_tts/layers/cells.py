"""One step of an LSTM or a GRU, and its gradient.

Both map `[..., 4 * units]` gates and a state to an output and a new state, so one loop runs either.
"""

from typing import Any

import tensorflow as tf

Pair = tuple[tf.Tensor, tf.Tensor]

_sigmoid_grad, _tanh_grad = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad


class Cell:
    """A recurrent step. Its gradient is split so that `derivatives` can run outside the loop."""

    def forward(self, gates: tf.Tensor, state: tf.Tensor) -> Pair:
        """Return the output and the new state."""
        raise NotImplementedError

    def derivatives(
        self, gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        """Return the derivatives that `backward` needs."""
        raise NotImplementedError

    def backward(self, output: tf.Tensor, state: tf.Tensor, *derivatives: tf.Tensor) -> Pair:
        """Carry the gradients of the output and the new state back to the gates and the old one."""
        raise NotImplementedError

    def forward_with_gradient(self, gates: tf.Tensor, state: tf.Tensor) -> Any:
        """Run `forward` with a gradient that stores three tensors per step instead of twenty."""

        @tf.custom_gradient
        def step(gates: tf.Tensor, state: tf.Tensor) -> Any:
            output, after = self.forward(gates, state)

            def gradient(output_error: tf.Tensor, state_error: tf.Tensor) -> Pair:
                return self.backward(
                    output_error, state_error, *self.derivatives(gates, state, after)
                )

            return (output, after), gradient

        return step(gates, state)


class LSTMCell(Cell):
    """An LSTM step. The gates are input, forget, candidate and output."""

    def forward(self, gates: tf.Tensor, state: tf.Tensor) -> Pair:
        input_gate, keep, candidate, output_gate = tf.split(gates, 4, -1)
        state = tf.sigmoid(keep) * state + tf.sigmoid(input_gate) * tf.tanh(candidate)
        return tf.sigmoid(output_gate) * tf.tanh(state), state

    def derivatives(
        self, gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        input_gate, keep, _, output_gate = tf.split(tf.sigmoid(gates), 4, -1)
        candidate, squashed = tf.tanh(tf.split(gates, 4, -1)[2]), tf.tanh(after)
        by_gates = [
            _sigmoid_grad(y=input_gate, dy=candidate),
            _sigmoid_grad(y=keep, dy=before),
            _tanh_grad(y=candidate, dy=input_gate),
            _sigmoid_grad(y=output_gate, dy=squashed),
        ]
        return tf.concat(by_gates, -1), _tanh_grad(y=squashed, dy=output_gate), keep

    def backward(self, output: tf.Tensor, state: tf.Tensor, *derivatives: tf.Tensor) -> Pair:
        by_gates, by_state, keep = derivatives
        state += output * by_state
        return tf.concat([state, state, state, output], -1) * by_gates, state * keep


class GRUCell(Cell):
    """A GRU step. The gates are update, reset, and the candidate's input and recurrent parts."""

    def forward(self, gates: tf.Tensor, state: tf.Tensor) -> Pair:
        keep, _, _, candidate = self._activate(gates)
        state = candidate + keep * (state - candidate)
        # A gradient needs two tensors, to tell the output's share from the state's.
        return tf.identity(state), state

    def derivatives(
        self, gates: tf.Tensor, before: tf.Tensor, after: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        keep, reset, from_state, candidate = self._activate(gates)
        inner = _tanh_grad(y=candidate, dy=1 - keep)
        by_gates = [
            _sigmoid_grad(y=keep, dy=before - candidate),
            _sigmoid_grad(y=reset, dy=inner * from_state),
            inner,
            inner * reset,
        ]
        return tf.concat(by_gates, -1), keep

    def backward(self, output: tf.Tensor, state: tf.Tensor, *derivatives: tf.Tensor) -> Pair:
        by_gates, keep = derivatives
        state += output
        return tf.concat([state] * 4, -1) * by_gates, state * keep

    def _activate(self, gates: tf.Tensor) -> tuple[tf.Tensor, ...]:
        keep, reset, from_input, from_state = tf.split(gates, 4, -1)
        reset = tf.sigmoid(reset)
        return tf.sigmoid(keep), reset, from_state, tf.tanh(from_input + reset * from_state)
