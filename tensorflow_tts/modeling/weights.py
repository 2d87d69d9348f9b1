"""The names under which weights are stored, which never depend on Keras's counters.

A name is the path of attributes that leads to the weight. To rename an attribute and keep the
stored models working, give its class `stored_names = {"new_attribute": "stored name"}`.
"""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import StoredError, listing


def walk(layer: keras.layers.Layer, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every layer and weight below `layer`, named like `encoder/blocks/0/mix/kernel`."""
    declared = ChainMap(*(vars(cls).get("stored_names", {}) for cls in type(layer).__mro__))
    for attribute, value in vars(layer).items():
        if attribute in declared:
            yield from _walk_value(value, prefix + declared[attribute])
        # Keras's own layers keep some weights behind a property, such as `_kernel`.
        elif isinstance(value, keras.Variable) or not attribute.startswith("_"):
            yield from _walk_value(value, prefix + attribute.lstrip("_"))


def _walk_value(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, keras.Variable):
        yield name, value
    elif isinstance(value, keras.layers.Layer):
        yield name, value
        yield from walk(value, f"{name}/")
    elif isinstance(value, list | tuple | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk_value(item, f"{name}/{key}")


def named_weights(layer: keras.layers.Layer, prefix: str = "") -> dict[str, keras.Variable]:
    """Return each weight once, by name."""
    names: dict[int, tuple[str, keras.Variable]] = {}
    for name, value in walk(layer, prefix):
        if isinstance(value, keras.Variable):
            names.setdefault(id(value), (name, value))
    weights = dict(names.values())
    saved = {id(weight) for weight in weights.values()}
    if lost := [weight.path for weight in layer.weights if id(weight) not in saved]:
        raise TypeError(
            f"{listing(lost)} would not be saved: keep layers in public attributes, "
            "and give no two the same stored name."
        )
    return weights


def read_weights(weights: Mapping[str, keras.Variable]) -> dict[str, np.ndarray]:
    """Return the weights' present values, read-only. They take no memory until a weight changes."""
    tensors = {name: tf.convert_to_tensor(weight) for name, weight in weights.items()}
    return {name: np.asarray(memoryview(tensor)) for name, tensor in tensors.items()}


def assign_weights(
    weights: Mapping[str, keras.Variable], values: Mapping[str, np.ndarray], where: str
) -> None:
    """Set every weight, or none if any is missing, left over or of another shape."""
    faults = [f"{name} is missing" for name in weights if name not in values]
    for name, value in values.items():
        if name not in weights:
            faults.append(f"{name} is not expected")
        elif value.shape != tuple(weights[name].shape):
            faults.append(f"{name} has shape {value.shape}, not {tuple(weights[name].shape)}")
    if faults:
        raise StoredError(
            f"The weights in {where} do not fit the architecture: {listing(faults)}. "
            "Use the config.yaml that was written with them."
        )
    for name, weight in weights.items():
        weight.assign(values[name])
