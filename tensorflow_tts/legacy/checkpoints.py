"""Moving weights between an old `.h5` file and one of our models."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.h5 import open_groups, write_groups
from tensorflow_tts.legacy.inspection import check_counts, misfit
from tensorflow_tts.legacy.layouts import layout
from tensorflow_tts.legacy.weight_map import Slot, Spare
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
    """Set the model's weights from an old file, or none if any does not fit."""
    weights, slots = _weights(model), layout(config)
    with open_groups(path) as groups:
        check_counts(path, config, groups, slots)
        pairs = [
            (slot, f"{group.name}: {name}", array)
            for group, wanted in zip(groups, slots, strict=True)
            for slot, (name, array) in zip(wanted, group.arrays.items(), strict=True)
        ]
        if faults := [fault for pair in pairs for fault in _shape_faults(*pair, weights)]:
            raise misfit(path, config, listing(faults, 3))
        arrays = [(slot, name, np.asarray(array[()], np.float32)) for slot, name, array in pairs]
    if broken := [name for _, name, array in arrays if not np.isfinite(array).all()]:
        raise StoredError(
            f"{path} has values that are not finite in {listing(broken, 3)}, so it is damaged or "
            "its training diverged. Use an earlier checkpoint."
        )
    if odd := [name for slot, name, array in arrays if not _is_as_expected(slot, array)]:
        _log.warning(
            f"{path} has unusual values in {listing(odd, 3)}. They are not used, so results "
            "may differ from those of TensorFlowTTS 1.8."
        )
    parts: dict[str, list[np.ndarray]] = {}
    for slot, _, array in arrays:
        if isinstance(slot, Slot):
            parts.setdefault(slot.name, []).append(slot.to_ours(array))
    assign_weights(weights, {name: np.concatenate(parts[name]) for name in parts}, str(path))


def save_weights(path: Path, config: OldConfig, model: Model) -> None:
    """Write a model that was built from `config` as the old project would have."""
    values = read_weights(_weights(model))

    def value(slot: Slot | Spare) -> np.ndarray:
        return slot.to_old(values[slot.name]) if isinstance(slot, Slot) else slot.make()

    groups = [enumerate(group) for group in layout(config)]
    write_groups(path, [{f"{slot.name}_{i}": value(slot) for i, slot in group} for group in groups])


def _weights(model: Model) -> dict[str, Any]:
    # An aligner serves only in training, and the reduction factor is set by the config.
    weights, ours_alone = named_weights(model), ("aligner", "reduction")
    return {name: weights[name] for name in weights if name.partition("/")[0] not in ours_alone}


def _shape_faults(
    slot: Slot | Spare, name: str, array: Any, weights: Mapping[str, Any]
) -> Iterator[str]:
    if isinstance(slot, Slot):
        shape = slot.to_old(np.broadcast_to(0.0, weights[slot.name].shape)).shape
    else:
        sizes = zip(slot.shape, (*array.shape, 0, 0, 0), strict=False)
        shape = tuple(min(found, _MAX_POSITIONS) if size is None else size for size, found in sizes)
    if array.shape != shape:
        yield f"{name} has the shape {array.shape}, not {shape}"


def _is_as_expected(slot: Slot | Spare, array: np.ndarray) -> bool:
    if isinstance(slot, Slot) or not slot.fixed:
        return True
    usual, found = np.atleast_1d(slot.make(), array)
    rows = min(len(usual), len(found))
    return np.allclose(found[:rows], usual[:rows], atol=1e-3)
