"""Starting a model from the weights of another, for fine-tuning."""

import logging
from collections.abc import Sequence

import numpy as np

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.settings import differences
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.models.base import Model
from tensorflow_tts.models.folder import StoredModel
from tensorflow_tts.models.weights import assign_weights, named_weights, read_weights, walk

log = logging.getLogger(__name__)


def transfer_weights(base: StoredModel, model: Model) -> None:
    """Copy a stored model's weights. Rows of symbols and speakers follow their names."""
    changed = differences(base.spec.features, model.spec.features, "features")
    if changed:
        wanted = " ".join(f"--set {key}={old}" for key, (old, _) in changed.items())
        raise SettingsError(
            f"{base.path} was trained on other features than this dump's. "
            f"Run `tensorflow-tts preprocess` again with {wanted}."
        )
    values, weights = base.weights(), named_weights(model)
    layers = dict(walk(model))
    if len(base.spec.speakers) > 1 and len(model.spec.speakers) == 1:
        _refuse_lost_speakers(base, values)
    for name, layer in layers.items():
        rows = f"{name}/rows"
        if isinstance(layer, Table) and rows in values:
            old, new = (getattr(spec, layer.index) for spec in (base.spec, model.spec))
            values[rows] = _reindex(values[rows], old, new)
        elif isinstance(layer, SpeakerTerm) and len(base.spec.speakers) == 1 and layer.weights:
            log.info("%s is new, since the base has one speaker.", name)
            values |= read_weights(named_weights(layer, f"{name}/"))
    for index in sorted({layer.index for layer in layers.values() if isinstance(layer, Table)}):
        added = [key for key in getattr(model.spec, index) if key not in getattr(base.spec, index)]
        if added:
            log.info("New %s: %s.", index, listing(added, 30))
    assign_weights(weights, values, str(base.path))


def _refuse_lost_speakers(base: StoredModel, values: dict[str, np.ndarray]) -> None:
    if any(name.endswith("speaker/table/rows") for name in values):
        raise SettingsError(
            f"{base.path} has {len(base.spec.speakers)} speakers, and the dump has one. "
            "Add a corpus of one of its speakers to the dump, which also keeps that voice."
        )


def _reindex(rows: np.ndarray, old: Sequence[str], new: Sequence[str]) -> np.ndarray:
    known = dict(zip(old, rows, strict=True))
    return np.stack([known.get(name, rows.mean(0)) for name in new])
