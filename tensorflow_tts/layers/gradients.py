"""Hand-written gradients for the operations that a model repeats, for training on a CPU.

They keep fewer tensors for the backward pass than automatic ones do. They also shorten the start
of a run: Python spends half a millisecond on each operation that it traces, and these are traced
once for all the layers that use them.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_tts.layers.purpose import is_for_cpu_training

Function = Callable[..., Any]


def with_gradient(backward: Function) -> Callable[[Function], Function]:
    """Give a gradient to a function of tensors and of hashable keyword options.

    The function returns a tensor, or a tuple whose first is the result and whose others carry no
    gradient. Both functions must be pure, and may know only the ranks of their tensors, so the
    caller sets the result's shape.

    Args:
        backward: Takes the result's gradient, the function's tensors, its other outputs and its
            options. It returns a gradient or None for each of the function's tensors.
    """
    backward = _in_turn(backward)

    def decorate(forward: Function) -> Function:
        @functools.wraps(forward)
        @tf.autograph.experimental.do_not_convert
        def call(*tensors: Any, **options: Any) -> Any:
            if not is_for_cpu_training():
                return forward(*tensors, **options)
            others: list[tf.Tensor] = []

            @tf.custom_gradient
            def attach(*inputs: tf.Tensor) -> Any:
                result, *others[:] = tf.nest.flatten(call_subgraph(forward, inputs, options))
                return result, lambda upstream: call_subgraph(
                    backward, [tf.convert_to_tensor(upstream), *inputs, *others], options
                )

            result = attach(*map(tf.convert_to_tensor, tensors))
            return (result, *others) if others else result

        return call

    return decorate


def _in_turn(backward: Function) -> Function:
    """Hold back a gradient's work until the backward pass reaches it.

    TensorFlow runs an operation as soon as its inputs are ready. What a gradient makes from the
    forward pass's tensors alone would be made during that pass, for all layers, and be kept.
    """

    def gradient(upstream: tf.Tensor, *tensors: tf.Tensor, **options: Any) -> Any:
        with tf.control_dependencies([upstream]):
            waiting = [tf.identity(each) for each in tensors]
        return backward(upstream, *waiting, **options)

    return gradient


def call_subgraph(function: Function, tensors: Sequence[tf.Tensor], options: dict[str, Any]) -> Any:
    """Call a pure function that is traced only once for each rank, type and option."""
    if tf.executing_eagerly():
        return function(*tensors, **options)
    kinds = tuple((each.shape.rank, each.dtype) for each in tensors)
    return _traced(function, kinds, tuple(options.items()))(*tensors)


@functools.cache
def _traced(function: Function, kinds: tuple, options: tuple) -> Function:
    """Return a subgraph for tensors of any size. TensorFlow inlines it, and drops unused parts."""
    specs = [tf.TensorSpec([None] * rank, dtype) for rank, dtype in kinds]

    def subgraph(*tensors: tf.Tensor) -> Any:
        return function(*tensors, **dict(options))

    return tf.function(subgraph, specs, autograph=False)
