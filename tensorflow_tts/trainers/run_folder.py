"""A run's `config.yaml`: written when the run starts, and held to when it resumes."""

import logging
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.files import LOCK_NAME
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import differences, from_dict, merge, to_dict
from tensorflow_tts.modeling.base import AcousticModel, DataSpec
from tensorflow_tts.modeling.transfer import check_same_features, extend_spec
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.metadata import read_metadata, write_metadata
from tensorflow_tts.trainers.settings import RunSettings
from tensorflow_tts.trainers.start import Start

log = logging.getLogger(__name__)

FORMAT = 1
CONFIG = "config.yaml"


@dataclass(frozen=True)
class Origin:
    """Where a run's settings and data came from.

    Attributes:
        preset: The preset that it started from, if it was not a file or a model.
        start: What that preset or file said, so that a later edit of the file can be told.
        overrides: The changes made on top of that.
        clips: The number of clips in the dump.
        checksum: Of the dump's manifest.
        spec: The model's description of its data.
        length_open: The run was given only a time, and has not yet fitted `train.steps` to it.
        tuned: Whether it started from another model's weights.
        has_durations: Whether the dump had durations.
    """

    preset: str | None
    start: dict[str, Any]
    overrides: dict[str, Any]
    clips: int
    checksum: int
    spec: DataSpec
    length_open: bool = False
    tuned: bool = False
    has_durations: bool = False


@dataclass(frozen=True)
class RunConfig:
    """The content of a run's `config.yaml`."""

    settings: RunSettings
    origin: Origin

    def write(self, folder: Path) -> None:
        """Store it in a run folder."""
        data = {**to_dict(self.settings), "origin": to_dict(self.origin)}
        write_metadata(folder / CONFIG, "run", FORMAT, data)

    def with_length(self, steps: int) -> "RunConfig":
        """Return it with another planned length."""
        overrides = merge(self.origin.overrides, {"train.steps": steps})
        settings = replace(self.settings, train=replace(self.settings.train, steps=steps))
        return RunConfig(settings, replace(self.origin, overrides=overrides, length_open=False))

    def with_open_length(self, wanted: bool) -> "RunConfig":
        """Leave the planned length to the time allowed, unless the user has set it."""
        planned = "steps" in (self.origin.overrides.get("train") or {})
        return replace(self, origin=replace(self.origin, length_open=wanted and not planned))


def holds_run(folder: Path) -> bool:
    """Tell a run to resume from a place for a new one. Anything else is refused."""
    if (folder / CONFIG).is_file():
        return True
    found = [path.name for path in folder.glob("*") if path.name != LOCK_NAME]
    if any(not name.startswith(".") for name in found):
        raise StoredError(
            f"{folder} is not a run, and holds {listing(found)}. Name a new or empty folder."
        )
    return False


def new_config(start: Start, dump: Dump, overrides: Mapping[str, Any], where: str) -> RunConfig:
    """Return the configuration of a new run."""
    changes = merge({}, overrides)
    settings = _typed(merge(start.settings, changes), where)
    model_class = find_architecture(settings.architecture, where).model_class()
    spec = _spec_of(dump, issubclass(model_class, AcousticModel))
    if start.base is not None:
        check_same_features(start.base, spec)
        if spec.speaker_embeddings and not start.base.spec.speaker_embeddings:
            log.warning("%s knows speakers by name, so no embedding is used.", start.base.path)
        spec = extend_spec(start.base.spec, spec)
    origin = Origin(start.preset, start.settings, changes, len(dump.clips), _checksum(dump), spec)
    origin = replace(origin, tuned=start.base is not None, has_durations=dump.info.has_durations)
    return RunConfig(settings, origin)


def resumed_config(
    folder: Path, start: Start | None, dump: Dump, overrides: Mapping[str, Any], where: str
) -> RunConfig:
    """Return a run's configuration with the changes asked for, or refuse those that cannot be."""
    path = folder / CONFIG
    data = read_metadata(path, "run", FORMAT)
    origin = from_dict(Origin, data.pop("origin", None), str(path), "origin")
    stored = _typed(data, str(path))
    # A run keeps the preset as it was, whatever a later release makes of it.
    same_preset = start is not None and start.preset is not None and start.preset == origin.preset
    # It also keeps its base as it was, though the base's own run may have gone on.
    base = start and start.base
    same_base = base and origin.tuned and base.architecture == stored.architecture
    if start is not None and not (same_preset or same_base) and start.settings != origin.start:
        origin = replace(origin, preset=start.preset, start=start.settings)
        same_kind = start.settings.get("architecture") == stored.architecture
        data = merge(start.settings, origin.overrides if same_kind else {})
    settings = _typed(merge(data, overrides), where)

    changed = differences(stored, settings)
    trainer = find_architecture(stored.architecture, str(path)).trainer_class()
    refused = {
        key: change
        for key, change in changed.items()
        if any(key == name or key.startswith(f"{name}.") for name in trainer.fixed_settings)
    }
    faults = [_describe(key, *change) for key, change in refused.items()]
    faults += _data_changes(origin, dump)
    if trainer.takes_durations and origin.has_durations != dump.info.has_durations:
        faults.append(f"the dump's durations ({'lost' if origin.has_durations else 'added'})")
    if faults:
        raise SettingsError(
            f"{folder} cannot resume, because these differ from its start: "
            f"{listing(faults, 10)}. Undo that, or use a new run folder. To fine-tune what it "
            f"has learned, run `tensorflow-tts train {folder} {dump.path} NEW_RUN`."
        )
    for key, change in changed.items():
        log.info("Changed on resuming: %s.", _describe(key, *change))
    return RunConfig(settings, replace(origin, overrides=merge(origin.overrides, overrides)))


def _typed(data: dict[str, Any], where: str) -> RunSettings:
    trainer_class = find_architecture(str(data.get("architecture")), where).trainer_class()
    settings: RunSettings = from_dict(trainer_class.settings_class, data, where)
    return settings


def _spec_of(dump: Dump, embedded: bool) -> DataSpec:
    """Describe a dump for a model that takes speaker embeddings, or for one that does not."""
    spec = DataSpec.of(dump)
    return spec if embedded else replace(spec, speaker_embeddings={})


def _data_changes(origin: Origin, dump: Dump) -> list[str]:
    now = _spec_of(dump, bool(origin.spec.speaker_embeddings))
    now = extend_spec(origin.spec, now) if origin.tuned else now
    now = replace(now, statistics=origin.spec.statistics)
    faults = [_describe(key, *change) for key, change in differences(origin.spec, now).items()]
    if _checksum(dump) != origin.checksum:
        faults.append(f"the dump's manifest (it had {origin.clips} clips, now {len(dump.clips)})")
    return faults


def _checksum(dump: Dump) -> int:
    rows = sorted(f"{c.id}|{c.split}|{c.speaker}|{c.frames}|{c.tokens}" for c in dump.clips)
    return zlib.crc32("\n".join(rows).encode(errors="replace"))


def _describe(key: str, old: object, new: object) -> str:
    return f"{key} (was {old!s:.60}, now {new!s:.60})"
