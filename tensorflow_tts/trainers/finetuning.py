"""Fine-tuning policy: its settings, its start from the base, and what the user is told."""

import logging
from dataclasses import replace
from typing import Any

import safetensors.numpy

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.registry import find_architecture, presets
from tensorflow_tts.core.settings import differences, from_dict, merge, require
from tensorflow_tts.modeling.base import Vocoder
from tensorflow_tts.modeling.transfer import follow_names, transfer_weights
from tensorflow_tts.modeling.weights import assign_weights, named_weights, walk
from tensorflow_tts.store.cache import is_in_cache
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import BUNDLED, enclosing_run
from tensorflow_tts.store.model import DISCRIMINATOR, StoredModel
from tensorflow_tts.store.run import DAMAGE, RunFolder, TrainerState
from tensorflow_tts.trainers.base import Part, Past
from tensorflow_tts.trainers.saved_parts import part_path, part_settings
from tensorflow_tts.trainers.setup import TrainingSetup
from tensorflow_tts.trainers.start import Start, read_settings
from tensorflow_tts.trainers.variables import SHARED

log = logging.getLogger(__name__)

_STEPS = 10_000
_RATE_SHARE = 0.3
_SCHEDULE = {"kind": "cosine", "warmup_steps": 20, "hold": 0.25}
_FEW_MINUTES = 15


def with_tuning_settings(start: Start, dump: Dump) -> Start:
    """If the start is a model, take the settings that trained it and adapt them to fine-tuning."""
    base = start.base
    if base is None:
        return start
    run = _run_of(base)
    settings, origin = run.read_config() if run else (_nearest_preset(base), {})
    step = max(run.checkpoint_steps(), default=None) if run else None
    past = Past(
        settings | start.settings, str(base.path), in_run=run is not None, step=step, spec=base.spec
    )
    trainer = find_architecture(base.architecture, past.where).trainer_class()
    thawed = merge(past.settings, {"train.freeze": []})
    settings = merge(thawed, trainer.tuning_changes(past, dump.info))
    train = from_dict(trainer.settings_class, settings, past.where).train
    rate = train.optimizer.learning_rate * (1 if origin.get("tuned") else _RATE_SHARE)
    changes: dict[str, Any] = {
        "train.steps": _STEPS,
        "train.sentences": [],
        "train.validate_every": min(train.validate_every, 250),
        "train.checkpoint_every": min(train.checkpoint_every, 1000),
        "train.optimizer": {"learning_rate": rate, "weight_decay": 0.0, "schedule": _SCHEDULE},
    }
    saved = part_settings(base.path, DISCRIMINATOR) if step is None else None
    if saved is not None and hasattr(train, "discriminator_warmup"):
        changes |= saved | {"train.discriminator_warmup": 0}
    return replace(start, settings=merge(settings, changes))


def _run_of(base: StoredModel) -> RunFolder | None:
    """Return the run that made a model, if the model is still in it."""
    folder = base.path.resolve()
    if folder.name in ("model", "best") and (path := enclosing_run(folder.parent)):
        run = RunFolder(path)
        return run if run.read_config()[0].get("architecture") == base.architecture else None
    return None


def _nearest_preset(base: StoredModel) -> dict[str, Any]:
    def distance(preset: dict[str, Any]) -> int:
        theirs = from_dict(type(base.settings), preset.get("model"), "a preset")
        return len(differences(base.settings, theirs))

    candidates = map(read_settings, presets().values())
    alike = [each for each in candidates if each["architecture"] == base.architecture]
    return min(alike, key=distance, default={})


def start_from_base(start: Start | None, run: RunFolder, setup: TrainingSetup, tuned: bool) -> None:
    """Give a fine-tuning run that has no checkpoint yet its base's weights."""
    base = start.base if start else None
    if base is not None and not tuned:
        raise StoredError(
            f"{run.path} holds a run that did not start from a model, so {base.path} "
            "cannot be fine-tuned in it. Name a new folder."
        )
    if not tuned or run.checkpoint_steps():
        return
    if base is None:
        raise StoredError(
            f"{run.path} was to fine-tune a model, but has no checkpoint. "
            "Name that model again as the first argument."
        )
    require(
        SHARED not in setup.settings.train.freeze or base.spec.has_speaker_table,
        f"train.freeze has {SHARED!r}, but {base.path} has one speaker, and has not learned how "
        "voices differ. Leave it out, and add that speaker's recordings to keep the voice.",
    )
    log.info("Fine-tuning %s, with its statistics, from step 0 with a new optimiser.", base.path)
    transfer_weights(base, setup.model)
    for part in setup.trainer.parts()[1:]:
        _restore_part(part, base, setup)
    setup.trainer.new_speakers = tuple(
        n for n in setup.spec.speakers if n not in base.spec.speakers
    )
    setup.initialize(fine_tuning=True)
    if setup.minutes < _FEW_MINUTES:
        log.warning(
            "There are only %.1f minutes of audio to learn from, so the model will soon overfit. "
            "Keep the run short, and prefer its best/ to its model/.",
            setup.minutes,
        )
    if not isinstance(setup.model, Vocoder):
        _warn_of_forgetting(base, setup)


def _restore_part(part: Part, base: StoredModel, setup: TrainingSetup) -> None:
    """Take a network that trains beside the model from the base's run, or else from its folder."""
    run, prefix = _run_of(base), f"{part.name}/"
    steps = run.checkpoint_steps() if run else []
    path = run.checkpoint_path(steps[-1]) if run and steps else part_path(base.path, part.name)
    try:
        stored = (
            run.read_checkpoint(steps[-1])[1]
            if run and steps
            else safetensors.numpy.load_file(path)
        )
        own = {name: value for name, value in stored.items() if name.startswith(prefix)}
        follow_names(own, dict(walk(part.network, prefix)), base, setup.spec)
        assign_weights(named_weights(part.network, prefix), own, str(path))
    except (OSError, StoredError, *DAMAGE):
        reason = f"{base.path} comes without its {part.name}"
        if path.exists():
            reason = f"{path} holds no {part.name} that fits"
        if part.start < setup.settings.train.steps:
            log.warning("%s, so a new one starts from random weights.%s", reason, part.if_new)
    else:
        log.info("The %s goes on from %s.", part.name, path)


def _warn_of_forgetting(base: StoredModel, setup: TrainingSetup) -> None:
    """Name the symbols and speakers that will lose what the base learned."""
    before, now = base.spec.text.frontend, setup.spec.text.frontend
    if before != now:
        log.warning(
            f"The base read text through the {before} front end, and the dump has {now}, so only "
            "symbols of the same name keep what they learned. `preprocess --like` uses the base's."
        )
    present = {clip.speaker for clip in setup.batches.clips}
    absent = [name for name in base.spec.speakers if name not in present]
    # A pretrained voice's speakers can still be had by its name, whatever becomes of them here.
    is_pretrained = base.path.is_relative_to(BUNDLED) or is_in_cache(base.path)
    if not absent or SHARED in setup.settings.train.freeze or is_pretrained:
        return
    remedy = "add some of their recordings to the dump"
    if base.spec.has_speaker_table:
        remedy += (
            f", or train only the speakers' own weights with --set 'train.freeze=[{SHARED}]' "
            f"--set train.optimizer.learning_rate={setup.trainer.speaker_learning_rate:g}"
        )
    log.warning(
        f"The dump has no recordings of {listing(absent)}, whose voice will drift. "
        f"To prevent that, {remedy}."
    )


def compare_with_base(
    run: RunFolder, score: str, state: TrainerState
) -> tuple[float, float] | None:
    """Return the held-out scores of the base and of the latest model, and warn if it got worse."""
    lines = [line for line in run.read_metrics() if line.get("split") == "valid"]
    scores = {line["step"]: line[score] for line in lines if line.get(score) is not None}
    # Only fine-tuning validates step 0.
    if 0 not in scores or len(scores) < 2:
        return None
    if scores[max(scores)] > scores[0]:
        log.warning(
            "The tuned model is worse than its base on held-out clips. Use %s, or tune again with "
            "more recordings or a lower train.optimizer.learning_rate.",
            run.best if state.best_step else "the base",
        )
    return scores[0], scores[max(scores)]
