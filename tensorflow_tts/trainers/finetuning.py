"""Fine-tuning: its settings, its start from the base, and what the user is told about it."""

import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import safetensors.numpy

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import from_dict, merge, require
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.modeling.base import DataSpec, Vocoder
from tensorflow_tts.modeling.transfer import follow_names, transfer_weights
from tensorflow_tts.modeling.weights import assign_weights, named_weights, walk
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import BUNDLED
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.trainers.base import Past
from tensorflow_tts.trainers.checkpoints import Checkpoints
from tensorflow_tts.trainers.job import Job
from tensorflow_tts.trainers.settings import RunSettings
from tensorflow_tts.trainers.start import Start

log = logging.getLogger(__name__)

# In `train.freeze`: all that speakers share, and the part of that which reads the text.
SHARED, TEXT = "shared", "text"

_STEPS = 10_000
_RATE_SHARE = 0.3
_SCHEDULE = {"kind": "cosine", "warmup_steps": 20, "hold": 0.25}
_FEW_MINUTES = 15


def for_tuning(start: Start, dump: Dump) -> Start:
    """Turn the settings that would train a base from nothing into those that tune it."""
    base = start.base
    if base is None:
        return start
    trainer = find_architecture(base.architecture, str(base.path)).trainer_class()
    checkpoint = _last_checkpoint(start)
    past = Past(start.settings, str(base.path), start.run is not None, checkpoint and checkpoint[0])
    start = replace(start, settings=merge(start.settings, trainer.tuning_changes(past, dump.info)))
    recipe: Any = from_dict(trainer.settings_class, start.settings, str(base.path))
    rate = recipe.train.optimizer.learning_rate * (1 if start.tuned else _RATE_SHARE)
    changes: dict[str, Any] = {
        "train.steps": _STEPS,
        "train.freeze": [],
        "train.sentences": [],
        "train.validate_every": min(recipe.train.validate_every, 250),
        "train.checkpoint_every": min(recipe.train.checkpoint_every, 1000),
        # Decay would draw the rows of absent speakers and symbols towards zero.
        "train.optimizer": {"learning_rate": rate, "weight_decay": 0.0, "schedule": _SCHEDULE},
    }
    return replace(start, settings=merge(start.settings, changes))


def _last_checkpoint(start: Start) -> tuple[int, Path] | None:
    if start.run is None:
        return None
    checkpoints = Checkpoints(start.run / "checkpoints", {}, 1)
    return next(((step, checkpoints.path(step)) for step in reversed(checkpoints.steps())), None)


def expand_freeze(settings: RunSettings, spec: DataSpec) -> RunSettings:
    """Spell out `SHARED` and `TEXT`. Both leave out the aligner and the speakers' own rows."""
    patterns = [pattern for pattern in settings.train.freeze if pattern not in (SHARED, TEXT)]
    if len(patterns) == len(settings.train.freeze):
        return settings
    model = find_architecture(settings.architecture, "the run").model_class()(settings.model, spec)
    layers = dict(walk(model))
    if SHARED in settings.train.freeze:
        own = [n for n, it in layers.items() if isinstance(it, Table) and it.index == "speakers"]
        require(
            bool(own),
            f"train.freeze has {SHARED!r}, but this model has no weights for each speaker, so "
            "nothing would learn. Leave it out.",
        )
        within: tuple[str, ...] = ("",)
    else:
        own = [name for name, layer in layers.items() if isinstance(layer, SpeakerTerm)]
        require(
            bool(model.text_layers) and set(model.text_layers) <= set(layers),
            f"train.freeze has {TEXT!r}, but {settings.architecture} does not declare which of "
            "its layers read text. Name the layers, or list them in the model's `text_layers`.",
        )
        within = tuple(f"{name}/" for name in model.text_layers)
    free = tuple(f"{name}/" for name in (*own, "aligner"))
    patterns += [n for n in named_weights(model) if n.startswith(within) and not n.startswith(free)]
    return replace(settings, train=replace(settings.train, freeze=tuple(patterns)))


def begin_tuning(start: Start, base: StoredModel, job: Job, settings: RunSettings) -> None:
    """Give a new job the base's weights, and say what the user should know."""
    model, sharing = job.trainer.model, SHARED in settings.train.freeze
    require(
        not sharing or base.spec.has_speaker_table,
        f"train.freeze has {SHARED!r}, but {base.path} has one speaker, and has not learned how "
        "voices differ. Leave it out, and add that speaker's recordings to keep the voice.",
    )
    log.info("Fine-tuning %s, with its statistics, from step 0 with a new optimiser.", base.path)
    transfer_weights(base, model)
    _restore_helpers(start, base, job)
    job.initialize(tuning=True)
    minutes = (
        sum(clip.frames for clip in job.batches.clips) * model.spec.features.frame_seconds / 60
    )
    if minutes < _FEW_MINUTES:
        log.warning(
            "There are only %.1f minutes of audio to learn from, so the model will soon overfit. "
            "Keep the run short, and prefer its best/ to its model/.",
            minutes,
        )
    if isinstance(model, Vocoder):
        return
    if base.spec.text.frontend != model.spec.text.frontend:
        log.warning(
            "The base read text through the %s front end, and the dump has %s, so only symbols "
            "of the same name keep what they learned. `preprocess --like` uses the base's.",
            *(base.spec.text.frontend, model.spec.text.frontend),
        )
    # The bundled speakers stay in the package, whatever becomes of them here.
    if not sharing and not base.path.is_relative_to(BUNDLED):
        _warn_of_drift(base, {clip.speaker for clip in job.batches.clips})


def _restore_helpers(start: Start, base: StoredModel, job: Job) -> None:
    """Take the networks that train beside the model, such as a discriminator, from its run."""
    checkpoint = _last_checkpoint(start)
    for part in job.trainer.parts()[1:]:
        reason = f"{base.path} comes without its {part.name}"
        if checkpoint is not None:
            try:
                stored = safetensors.numpy.load_file(checkpoint[1])
                own = {k: v for k, v in stored.items() if k.startswith(f"{part.name}/")}
                follow_names(
                    own, dict(walk(part.network, f"{part.name}/")), base, job.trainer.model.spec
                )
                assign_weights(named_weights(part.network, f"{part.name}/"), own, "")
            except (OSError, safetensors.SafetensorError, StoredError):
                reason = f"{checkpoint[1]} holds no {part.name} that fits"
            else:
                log.info("The %s goes on from %s.", part.name, checkpoint[1])
                continue
        log.warning("%s, so a new one starts from random weights.%s", reason, part.if_new)


def _warn_of_drift(base: StoredModel, present: set[str]) -> None:
    absent = [name for name in base.spec.speakers if name not in present]
    if not absent:
        return
    remedy = "add some of their recordings to the dump"
    if base.spec.has_speaker_table:
        remedy += (
            f", or train only the speakers' own weights with --set 'train.freeze=[{SHARED}]' "
            "--set train.optimizer.learning_rate=0.02"
        )
    log.warning(
        "The dump has no recordings of %s, whose voice will drift. To prevent that, %s.",
        *(listing(absent), remedy),
    )


def base_and_last_scores(run: Path, name: str) -> tuple[float, float] | None:
    """Return a tuned run's held-out score at step 0 and at its last validation, if it has both."""
    scores = {}
    try:
        with (run / "metrics.jsonl").open(encoding="utf-8") as lines:
            for line in map(json.loads, lines):
                if line["split"] == "valid" and name in line:
                    scores[line["step"]] = float(line[name])
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return (scores[0], scores[max(scores)]) if 0 in scores and len(scores) > 1 else None
