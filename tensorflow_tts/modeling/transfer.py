"""Starting a model from the weights of another, for fine-tuning."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.settings import differences, require
from tensorflow_tts.core.speakers import Embeddings, embedding_size
from tensorflow_tts.layers.embeddings import SpeakerProjection, SpeakerTerm, Table
from tensorflow_tts.modeling.base import DataSpec, Model
from tensorflow_tts.modeling.weights import assign_weights, named_weights, read_weights, walk
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.vocabulary import extend_speakers
from tensorflow_tts.text.english.nearest import nearest_phones

log = logging.getLogger(__name__)

Values = dict[str, np.ndarray]

# A speaker term is a softplus, which is never zero. From here it adds 2e-5 and can still learn.
_SILENT_BIAS = -11.0
# Large rows make up for that start: they scale both the gradient and the effect of each update.
_NEW_ROW_SCALE = 4.0


def extend_spec(base: DataSpec, data: DataSpec) -> DataSpec:
    """Describe a model that was trained on `base` and is fine-tuned on `data`.

    The data's symbols keep their ids, since its arrays hold them. The statistics stay the base's,
    which its weights depend on, converted to the data's logarithm.
    """
    factor = base.features.to_natural_log / data.features.to_natural_log
    mean = tuple(factor * value for value in base.statistics.mel_mean)
    std = tuple(factor * value for value in base.statistics.mel_std)
    return replace(
        data,
        statistics=replace(base.statistics, mel_mean=mean, mel_std=std),
        symbols=tuple(dict.fromkeys(data.symbols + base.symbols)),
        speakers=extend_speakers(base.speakers, data.speakers),
        speaker_embeddings=extend_embeddings(base, data),
        keeps_speaker_table=base.keeps_speaker_table,
    )


def extend_embeddings(base: DataSpec, data: DataSpec) -> Embeddings:
    """Return a model's speaker embeddings with the data's, or none if it knows only names."""
    known, given = base.speaker_embeddings, data.speaker_embeddings
    if not known:
        return {}
    advice = "Run `tensorflow-tts preprocess` again with --set speaker_embeddings=FILE"
    size = embedding_size(known)
    require(
        embedding_size(given) in (0, size),
        f"The dump's speaker embeddings have {embedding_size(given)} values, and the model's have "
        f"{size}. {advice}, from the encoder that made the model's.",
    )
    lacking = [name for name in data.speakers if name not in known and name not in given]
    require(
        not lacking,
        f"The model takes speaker embeddings, and there is none for {listing(lacking)}. {advice}.",
    )
    return known | given


def check_same_features(base: StoredModel, data: DataSpec) -> None:
    """Refuse data whose features differ from the base's in more than the logarithm's base."""
    changed = differences(base.spec.features, data.features, "features")
    changed.pop("features.log_base", None)
    if faults := [f"{key} is {new}, not {old}" for key, (old, new) in changed.items()]:
        raise SettingsError(
            f"The dump has other features than {base.path} learned from: {'; '.join(faults)}. "
            f"Run `tensorflow-tts preprocess CORPUS NEW_DUMP --like {base.path}`."
        )


def transfer_weights(base: StoredModel, model: Model) -> None:
    """Copy a stored model's weights. Rows of symbols and speakers follow their names."""
    values = _exchange_parts(base, model, _inherited_weights(base, model, model.spec))
    try:
        assign_weights(named_weights(model), values, str(base.path))
    except StoredError as error:
        if changed := differences(base.settings, model.settings, "model"):
            faults = str(error).removesuffix(" Use the config.yaml that was written with them.")
            raise SettingsError(f"{faults} Leave {listing(list(changed))} as it was.") from None
        raise
    for index in sorted({layer.index for _, layer in walk(model) if isinstance(layer, Table)}):
        added = [key for key in getattr(model.spec, index) if key not in getattr(base.spec, index)]
        if added:
            log.info("New %s (%d): %s.", index, len(added), listing(added, 100))


def follow_names(values: Values, layers: dict[str, Any], base: StoredModel, now: DataSpec) -> None:
    """Put the stored rows of every table among `layers` in the order of `now`."""
    for name, layer in layers.items():
        rows = f"{name}/rows"
        if isinstance(layer, Table) and rows in values:
            old, new = (getattr(spec, layer.index) for spec in (base.spec, now))
            if len(values[rows]) != len(old):
                raise StoredError(
                    f"{rows} in {base.path} has {len(values[rows])} rows for {len(old)} "
                    f"{layer.index}. Use the config.yaml that was written with the weights."
                )
            if new != old:
                values[rows] = _reindex(values[rows], old, new, layer.index == "symbols")


def with_speakers(folder: Path, sources: Mapping[str, str]) -> Model:
    """Load a model with only the speakers in `sources`, each a copy of the stored one it names."""
    stored = StoredModel.open(folder)
    old, embeddings = stored.spec, stored.spec.speaker_embeddings
    spec = replace(
        old,
        speakers=tuple(sources),
        speaker_embeddings={name: embeddings[of] for name, of in sources.items() if embeddings},
        keeps_speaker_table=old.has_speaker_table,
    )
    model: Model = stored.model_class(stored.settings, spec)
    values = _inherited_weights(stored, model, replace(old, speakers=tuple(sources.values())))
    assign_weights(named_weights(model), values, str(folder))
    return model


def _inherited_weights(base: StoredModel, model: Model, order: DataSpec) -> Values:
    """Return the base's weights with rows as in `order`, and any speaker terms that it lacks."""
    values, layers = base.weights(), dict(walk(model))
    follow_names(values, layers, base, order)
    if base.spec.has_speaker_table or not model.spec.has_speaker_table:
        return values
    for name, layer in layers.items():
        is_table = isinstance(layer, Table) and layer.index == "speakers"
        if isinstance(layer, SpeakerTerm) and layer.table:
            values = _silent_term(layer, name) | values
        elif is_table or isinstance(layer, SpeakerProjection):
            values = read_weights(named_weights(layer, f"{name}/")) | values
    return values


def _exchange_parts(base: StoredModel, model: Model, values: Values) -> Values:
    """Add or drop the weights of optional parts, each named like the setting that enables it."""
    weights = named_weights(model)
    for part, (old, new) in differences(base.settings, model.settings).items():
        prefix = f"{part}/"
        added = {name: weight for name, weight in weights.items() if name.startswith(prefix)}
        if old is None and added:
            log.warning("%s has no %s, so that part starts from random weights.", base.path, part)
            values = values | read_weights(added)
        elif new is None and any(name.startswith(prefix) for name in values):
            log.info("The base's %s is left out.", part)
            values = {name: value for name, value in values.items() if not name.startswith(prefix)}
    return values


def _silent_term(term: SpeakerTerm, name: str) -> Values:
    """Return weights with which a new speaker term changes nothing, for any speaker."""
    values = read_weights(named_weights(term, f"{name}/"))
    rows, kernel, bias = (
        f"{name}/table/rows",
        f"{name}/projection/kernel",
        f"{name}/projection/bias",
    )
    return values | {
        rows: values[rows] * _NEW_ROW_SCALE,
        kernel: np.zeros_like(values[kernel]),
        bias: np.full_like(values[bias], _SILENT_BIAS),
    }


def _reindex(rows: np.ndarray, old: Sequence[str], new: Sequence[str], sounds: bool) -> np.ndarray:
    """Order rows by name. A new one is the mean of the nearest English sounds, or else of all."""
    known = dict(zip(old, rows, strict=True))

    def new_row(name: str) -> np.ndarray:
        near = [known[phone] for phone in nearest_phones(name) if sounds and phone in known]
        return np.mean(near or rows, 0)

    return np.stack([known[name] if name in known else new_row(name) for name in new])
