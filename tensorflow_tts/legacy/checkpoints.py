"""Loading a TensorFlowTTS 1.8 `.h5` file into one of our models, and saving one back."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.legacy.arrays import require_finite
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.h5 import open_groups, write_groups
from tensorflow_tts.legacy.inspection import inspect_weights, mismatch_error
from tensorflow_tts.legacy.weight_map import MappedArray, UnusedArray, layout
from tensorflow_tts.modeling.base import DataSpec, Model
from tensorflow_tts.modeling.weights import assign_weights, named_weights, read_weights

_MAX_POSITIONS = 1_000_000

_log = logging.getLogger(__name__)


def build_model(config: OldConfig, spec: DataSpec) -> Model:
    """Return our model for an old config, with fresh weights."""
    return build(config.architecture, config.model, spec, config.where)


def build(architecture: str, settings: Mapping[str, Any], spec: DataSpec, where: str) -> Model:
    """Return a model with fresh weights, given its settings as plain data."""
    model_class = find_architecture(architecture, where).model_class()
    checked = from_dict(model_class.settings_class, settings, f"{where}, in our terms", "model")
    try:
        model: Model = model_class(checked, spec)
    except SettingsError as error:
        raise SettingsError(f"{where}, in our terms: {error}") from None
    except (MemoryError, tf.errors.ResourceExhaustedError, tf.errors.InvalidArgumentError):
        raise SettingsError(
            f"{where} describes a model too large for memory. Check its sizes."
        ) from None
    return model


def load_weights(path: Path, config: OldConfig, model: Model) -> None:
    """Set the model's weights from an old file. If any does not fit, none is set."""
    inspect_weights(path, config)
    weights, entries = _weights(model), [entry for group in layout(config) for entry in group]
    with open_groups(path) as groups:
        names = [f"{group.name}: {name}" for group in groups for name in group.arrays]
        stored = [array for group in groups for array in group.arrays.values()]
        faults = [
            f"{name} has the shape {array.shape}, not {shape}"
            for entry, name, array in zip(entries, names, stored, strict=True)
            if array.shape != (shape := _expected_shape(entry, array.shape, weights))
        ]
        if faults:
            raise mismatch_error(path, config, listing(faults, 3))
        arrays = [np.asarray(array[()], np.float32) for array in stored]
    require_finite(path, zip(names, arrays, strict=True))
    parts: dict[str, list[np.ndarray]] = {}
    unusual = []
    for entry, name, array in zip(entries, names, arrays, strict=True):
        if isinstance(entry, MappedArray):
            parts.setdefault(entry.name, []).append(entry.to_ours(array))
        elif entry.fixed and not _starts_alike(array, entry.make()):
            unusual.append(name)
    if unusual:
        _log.warning(
            f"{path} has unusual values in {listing(unusual, 3)}. They are not used, so results "
            "may differ from those of TensorFlowTTS 1.8."
        )
    assign_weights(weights, {name: np.concatenate(parts[name]) for name in parts}, str(path))


def save_weights(path: Path, config: OldConfig, model: Model) -> None:
    """Write a model that was built from `config` as the old project would have."""
    values = read_weights(_weights(model))

    def value(entry: MappedArray | UnusedArray) -> np.ndarray:
        return entry.to_old(values[entry.name]) if isinstance(entry, MappedArray) else entry.make()

    groups = [enumerate(group) for group in layout(config)]
    write_groups(
        path, [{f"{entry.name}_{i}": value(entry) for i, entry in group} for group in groups]
    )


def _weights(model: Model) -> dict[str, Any]:
    # Old models have no aligner, and their reduction factor comes from the config.
    weights, not_stored = named_weights(model), ("aligner", "reduction")
    return {name: weights[name] for name in weights if name.partition("/")[0] not in not_stored}


def _expected_shape(
    entry: MappedArray | UnusedArray, found: tuple[int, ...], weights: Mapping[str, Any]
) -> tuple[int, ...]:
    if isinstance(entry, MappedArray):
        return entry.to_old(np.broadcast_to(0.0, weights[entry.name].shape)).shape
    sizes = zip(entry.shape, (*found, 0, 0, 0), strict=False)
    return tuple(min(actual, _MAX_POSITIONS) if size is None else size for size, actual in sizes)


def _starts_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Compare the rows that both arrays have, since a table of positions may have any length."""
    first, second = np.atleast_1d(first, second)
    return np.allclose(first[: len(second)], second[: len(first)], atol=1e-3)
