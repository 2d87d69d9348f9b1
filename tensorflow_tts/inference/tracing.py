"""A traced function that checks and converts its arguments first."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.layers.conv_ops import Purpose, tracing_for

_LAYOUTS = {1: "[batch]", 2: "[batch, symbols]", 3: "[batch, time, channels]"}


class CheckedFunction(tf.Module):
    """Runs one graph for input of any length. `tf.saved_model.save` keeps it as a callable.

    Args:
        function: What to trace. Its last argument may be optional.
        specs: The type and shape of each argument, by name.
        check: Is given the arguments as arrays, and raises if they do not go together.
        purpose: What the graph from `get_concrete_function` is for.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        specs: Mapping[str, tf.TensorSpec],
        check: Callable[[dict[str, np.ndarray]], None],
        purpose: Purpose = "inference",
    ) -> None:
        super().__init__()
        self._signature, self._check = inspect.signature(function), check
        arguments = self._signature.parameters.values()
        self._specs = tuple(specs[each.name] for each in arguments)
        required = sum(each.default is each.empty for each in arguments)
        self._traced = _traced(function, self._specs[:required], "inference")
        # A function of its own, because each keeps the first graph that it traced.
        self._graph = functools.cache(lambda: _traced(function, self._specs[:required], purpose))
        if required < len(self._specs):
            self._traced_in_full = _traced(function, self._specs, "inference")
        # Python calls the class's method, and a SavedModel is given this attribute.
        self.__dict__["__call__"] = self._traced

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = self._signature.bind(*args, **kwargs).arguments
        specs = {spec.name: spec for spec in self._specs if given.get(spec.name) is not None}
        values = {name: given[name] for name in specs}
        if tf.executing_eagerly():
            values = {name: as_array(given[name], spec) for name, spec in specs.items()}
            self._check(values)
        in_full = len(values) > len(self._traced.input_signature)
        return (self._traced_in_full if in_full else self._traced)(**values)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> Any:
        """Return the graph, as a `tf.function` does."""
        return self._graph().get_concrete_function(*args, **kwargs)


def _traced(function: Callable[..., Any], specs: tuple, purpose: Purpose) -> Any:
    return tf.function(tracing_for(purpose)(function), specs, autograph=False)


def as_array(value: Any, spec: tf.TensorSpec) -> np.ndarray:
    """Convert an argument to its spec's type, or say how it differs from the spec."""
    wanted = np.dtype(spec.dtype.as_numpy_dtype)
    try:
        array = np.asarray(value)
    except ValueError:
        raise VoiceError(f"The rows of {spec.name} differ in length. Pad them with 0.") from None
    if not spec.shape.is_compatible_with(array.shape) or not array.size:
        sizes = ", ".join("any" if size is None else str(size) for size in spec.shape)
        raise VoiceError(
            f"{spec.name} has the shape {array.shape}. "
            f"Give it as {_LAYOUTS[spec.shape.rank]} of sizes [{sizes}], and not empty."
        )
    if not np.can_cast(array.dtype, wanted, "same_kind"):
        raise VoiceError(f"{spec.name} holds {array.dtype} values. Give it as {wanted}.")
    return array.astype(wanted, copy=False)
