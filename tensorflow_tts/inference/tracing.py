"""A `tf.function` that checks and converts its arguments first, for clear error messages."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.layers.purpose import Purpose, tracing_for

Specs = Mapping[str, tf.TensorSpec]
Check = Callable[[dict[str, np.ndarray]], None]

_LAYOUTS = {1: "[batch]", 2: "[batch, symbols]", 3: "[batch, time, channels]"}


class CheckedFunction(tf.Module):
    """Traces one graph for input of any length. `tf.saved_model.save` keeps it as a callable.

    Args:
        function: The function to trace. Its last argument may be optional.
        specs: The type and shape of each argument, by name.
        check: Takes the arguments as arrays, and raises if they are inconsistent.
        purpose: What the graph from `get_concrete_function` is for.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        specs: Specs,
        check: Check,
        purpose: Purpose = "inference",
    ) -> None:
        super().__init__()
        self._signature = inspect.signature(function)
        self._convert = functools.partial(checked_tensors, specs=specs, check=check)
        parameters = self._signature.parameters.values()
        inputs = [specs[each.name] for each in parameters]
        required = sum(each.default is each.empty for each in parameters)

        def trace(count: int, purpose: Purpose = "inference") -> Any:
            return tf.function(tracing_for(purpose)(function), inputs[:count], autograph=False)

        self._traced = trace(required)
        if required < len(inputs):
            self._traced_with_optional = trace(len(inputs))
        # TFLite's graph can be slow in TensorFlow, so it is kept out of calls and SavedModels.
        self._graph = functools.cache(
            lambda: self._traced if purpose == "inference" else trace(required, purpose)
        )
        # Python calls the class's method, while a SavedModel is given this attribute.
        self.__dict__["__call__"] = self._traced

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = self._signature.bind(*args, **kwargs).arguments
        tensors = self._convert({name: value for name, value in given.items() if value is not None})
        has_optional = len(tensors) > len(self._traced.input_signature)
        return (self._traced_with_optional if has_optional else self._traced)(**tensors)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> Any:
        """Return the graph, as a `tf.function` does."""
        return self._graph().get_concrete_function(*args, **kwargs)


def checked_tensors(arguments: Mapping[str, Any], specs: Specs, check: Check) -> dict[str, Any]:
    """Convert the arguments that have a spec to tensors. Only eager values can be checked."""
    values = {name: value for name, value in arguments.items() if name in specs}
    if tf.executing_eagerly():
        values = {name: _as_array(value, specs[name]) for name, value in values.items()}
        check(values)
    return {
        name: tf.convert_to_tensor(values[name], dtype_hint=specs[name].dtype) for name in values
    }


def _as_array(value: Any, spec: tf.TensorSpec) -> np.ndarray:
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
