"""A run's settings and their origin: chosen when it starts, and checked when it resumes."""

import logging
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import differences, from_dict, merge, to_dict
from tensorflow_tts.modeling.base import DataSpec, TextModel
from tensorflow_tts.modeling.transfer import check_same_features, extend_spec
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.run import RunFolder
from tensorflow_tts.trainers.settings import RunSettings
from tensorflow_tts.trainers.start import Start

log = logging.getLogger(__name__)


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

    def write(self, run: RunFolder) -> None:
        """Store it in a run folder."""
        run.write_config(to_dict(self.settings), to_dict(self.origin))

    def with_length(self, steps: int) -> "RunConfig":
        """Return it with another planned length."""
        overrides = merge(self.origin.overrides, {"train.steps": steps})
        settings = replace(self.settings, train=replace(self.settings.train, steps=steps))
        return RunConfig(settings, replace(self.origin, overrides=overrides, length_open=False))

    def with_open_length(self, wanted: bool) -> "RunConfig":
        """Leave the planned length to the time allowed, unless the user has set it."""
        planned = "steps" in (self.origin.overrides.get("train") or {})
        return replace(self, origin=replace(self.origin, length_open=wanted and not planned))


def new_config(start: Start, dump: Dump, overrides: Mapping[str, Any], where: str) -> RunConfig:
    """Return the configuration of a new run."""
    changes = merge({}, overrides)
    settings = _typed(merge(start.settings, changes), where)
    model_class = find_architecture(settings.architecture, where).model_class()
    spec = _spec_of(dump, issubclass(model_class, TextModel))
    if start.base is not None:
        check_same_features(start.base, spec)
        if spec.speaker_embeddings and not start.base.spec.speaker_embeddings:
            log.warning("%s knows speakers by name, so no embedding is used.", start.base.path)
        spec = extend_spec(start.base.spec, spec)
    origin = Origin(start.preset, start.settings, changes, len(dump.clips), _checksum(dump), spec)
    origin = replace(origin, tuned=start.base is not None, has_durations=dump.info.has_durations)
    return RunConfig(settings, origin)


def resumed_config(
    run: RunFolder, start: Start | None, dump: Dump, overrides: Mapping[str, Any], where: str
) -> RunConfig:
    """Return a run's configuration with the changes asked for, or refuse those that cannot be."""
    data, stored_origin = run.read_config()
    origin = from_dict(Origin, stored_origin, str(run.config), "origin")
    stored = _typed(data, str(run.config))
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
    trainer = find_architecture(stored.architecture, where).trainer_class()
    fixed = tuple(f"{name}." for name in trainer.fixed_settings)
    faults = [_describe(key, *each) for key, each in changed.items() if f"{key}.".startswith(fixed)]
    faults += _data_changes(origin, dump)
    if trainer.takes_durations and origin.has_durations != dump.info.has_durations:
        faults.append(f"the dump's durations ({'lost' if origin.has_durations else 'added'})")
    if faults:
        raise SettingsError(
            f"{run.path} cannot resume, because these differ from its start: "
            f"{listing(faults, 10)}. Undo that, or use a new run folder. To fine-tune what it "
            f"has learned, run `tensorflow-tts train {run.path} {dump.path} NEW_RUN`."
        )
    for key, change in changed.items():
        log.info("Changed on resuming: %s.", _describe(key, *change))
    return RunConfig(settings, replace(origin, overrides=merge(origin.overrides, overrides)))


def _typed(data: dict[str, Any], where: str) -> RunSettings:
    trainer_class = find_architecture(str(data.get("architecture")), where).trainer_class()
    return from_dict(trainer_class.settings_class, data, where)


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
