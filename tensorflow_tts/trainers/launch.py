"""`train`: from its arguments to a finished run."""

import contextlib
import logging
import math
import signal
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import RunError, SettingsError, StoredError
from tensorflow_tts.core.files import PathLike, claimed, reading, remove_partials
from tensorflow_tts.modeling.base import Vocoder
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import enclosing_run
from tensorflow_tts.trainers import finetuning
from tensorflow_tts.trainers.budget import Budget
from tensorflow_tts.trainers.devices import Devices, choose_devices, quick_tracing
from tensorflow_tts.trainers.job import Job
from tensorflow_tts.trainers.loop import Loop
from tensorflow_tts.trainers.run_folder import RunConfig, holds_run, new_config, resumed_config
from tensorflow_tts.trainers.start import Start, read_start

log = logging.getLogger(__name__)

_LOST_WORKER = (
    tf.errors.UnavailableError,
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
    tf.errors.InternalError,
    tf.errors.FailedPreconditionError,
)


@dataclass(frozen=True)
class TrainResult:
    """Where a run stands. The best step and the scores are None without held-out clips.

    Attributes:
        speaker: One whom it trained on, if the model's first speaker is not among those.
        base_score: In fine-tuning, the base's score on the same held-out clips.
        last_score: In fine-tuning, the latest model's score.
    """

    path: Path
    step: int
    best_step: int | None
    best_score: float | None
    skipped_steps: int
    is_vocoder: bool
    speaker: str | None = None
    base_score: float | None = None
    last_score: float | None = None


def train(
    start: PathLike,
    dump: PathLike,
    run: PathLike,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    overrides: Mapping[str, Any] | None = None,
    strategy: tf.distribute.Strategy | None = None,
) -> TrainResult:
    """Train a model, or resume the run that `run` holds.

    Ctrl-C and SIGTERM save the run, then raise `KeyboardInterrupt` and `SystemExit`.

    Args:
        start: A preset's name, a YAML file, or a model to fine-tune.
        dump: A folder made by `preprocess`.
        run: The folder to write.
        steps: The step to reach. It does not change the learning-rate schedule.
        minutes: The time allowed. Given alone for a new run, it also sets `train.steps`.
        overrides: Settings by dotted key, such as `{"train.batch_size": 8}`.
        strategy: Replaces the one that is chosen from the visible GPUs and `TF_CONFIG`.
    """
    options: dict[str, Any] = {"steps": steps, "minutes": minutes, "strategy": strategy}
    return train_on(start, Dump.open(dump), run, overrides=overrides, **options)


def train_on(
    start: PathLike | Start,
    data: Dump,
    run: PathLike,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    overrides: Mapping[str, Any] | None = None,
    strategy: tf.distribute.Strategy | None = None,
) -> TrainResult:
    """Do the work of `train`, for a caller who has opened the dump and perhaps read the start."""
    if steps is not None and steps < 0:
        raise SettingsError(f"--steps must be zero or more, not {steps}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise SettingsError(f"--minutes must be above zero, not {minutes:g}.")
    budget = Budget(steps, None if minutes is None else 60 * minutes)
    folder = enclosing_run(Path(run)) or Path(run)
    if folder.is_file():
        raise StoredError(f"{folder} is a file. Name a folder for the run.")
    devices = choose_devices(strategy)
    try:
        with reading(data.path), _claim(folder) if devices.is_writer else contextlib.nullcontext():
            loop = _prepare(start, data, folder, overrides or {}, budget, devices)
            with (
                budget.catching_signals(),
                quick_tracing(loop.job.trainer.recurrent),
                contextlib.closing(loop.keeper.monitor),
            ):
                if loop.config.origin.tuned and not loop.keeper.checkpoints.steps():
                    # The base's own score, to which the tuned model is compared.
                    loop.keeper.validate(loop.position)
                loop.run()
    except _LOST_WORKER as error:
        if devices.workers == 1:
            raise
        raise RunError(
            "Training stopped, perhaps because contact with another worker was lost. "
            f"TensorFlow's {type(error).__name__} says: {error.message[-600:]}\n"
            "Start all workers again with the same command, and they resume from the last "
            f"checkpoint in {folder}."
        ) from error

    position = loop.position
    if loop.interrupted:
        log.info("Saved step %d. Run the same command to resume.", position.step)
        raise KeyboardInterrupt if budget.received == signal.SIGINT else SystemExit(143)
    return _result(loop)


def _result(loop: Loop) -> TrainResult:
    position, trainer = loop.position, loop.job.trainer
    trained = {clip.speaker for clip in loop.job.batches.clips}
    tuned = loop.config.origin.tuned
    scores = finetuning.base_and_last_scores(loop.folder, trainer.score) if tuned else None
    if scores and scores[1] > scores[0]:
        log.warning(
            "The tuned model is worse than its base on held-out clips. Use %s, or tune again with "
            "more recordings or a lower train.optimizer.learning_rate.",
            loop.folder / "best" if position.best_step else "the base",
        )
    return TrainResult(
        *(loop.folder, position.step, position.best_step, position.best_score, position.skipped),
        isinstance(trainer.model, Vocoder),
        None if trainer.model.spec.speakers[0] in trained else min(trained),
        *(scores or ()),
    )


@contextlib.contextmanager
def _claim(folder: Path) -> Iterator[None]:
    """Lock the run folder, and leave no trace if the run is refused before it starts."""
    holds_run(folder)
    with claimed(folder):
        remove_partials(folder)
        yield


def _prepare(
    start: PathLike | Start,
    dump: Dump,
    folder: Path,
    overrides: Mapping[str, Any],
    budget: Budget,
    devices: Devices,
) -> Loop:
    """Check everything and build the run. Its folder is written to only at the end."""
    resuming = holds_run(folder)
    source, where = _read(start, folder, dump)
    where += " with --set" if overrides else ""
    if source is None or resuming:
        config = resumed_config(folder, source, dump, overrides, where)
    else:
        config = new_config(source, dump, overrides, where)

    spec = config.origin.spec
    # Speakers reach the model by name, so its table may be another than the dump's.
    dump = replace(dump, info=spec.relabel(dump.info))
    job = Job(finetuning.expand_freeze(config.settings, spec), spec, dump, devices)
    only_timed = budget.seconds is not None and budget.steps is None
    config = config.with_open_length(only_timed and (config.origin.length_open or not resuming))
    loop = Loop(job, folder, config, budget)
    if config.origin.tuned and not loop.keeper.checkpoints.steps():
        if source is None or source.base is None:
            raise StoredError(
                f"{folder} was to fine-tune a model, but has no checkpoint. "
                "Name that model again as the first argument."
            )
        finetuning.begin_tuning(source, source.base, job, config.settings)
    elif resuming and source is not None and source.base is not None and not config.origin.tuned:
        raise StoredError(
            f"{folder} holds a run that did not start from a model, so {source.base.path} "
            "cannot be fine-tuned in it. Name a new folder."
        )
    if devices.is_writer:
        config.write(folder)
    _announce(job, config)
    return loop


def _read(start: PathLike | Start, folder: Path, dump: Dump) -> tuple[Start | None, str]:
    """Return the start, or None if it is the run itself, and its name for messages."""
    if isinstance(start, Start):
        return start, start.name
    own = enclosing_run(Path(start))
    if own is not None and own.resolve() == folder.resolve():
        return None, str(start)
    return finetuning.for_tuning(read_start(start), dump), str(start)


def _announce(job: Job, config: RunConfig) -> None:
    clips, sizes = job.batches.clips, [bucket.batch_size for bucket in job.batches.buckets]
    minutes = sum(clip.frames for clip in clips) * job.dump.info.features.frame_seconds / 60
    batch = str(max(sizes)) if min(sizes) == max(sizes) else f"{min(sizes)} to {max(sizes)}"
    log.info(
        "Training %s (%.2f M weights, %s) on %s, with %d clips (%.1f minutes) in global batches "
        "of %s.",
        config.settings.architecture,
        job.trainer.model.count_params() / 1e6,
        config.settings.train.precision,
        *(job.devices.describe(), len(clips), minutes, batch),
    )
    if job.valid is None:
        log.warning("No clip is held out, so there will be no validation and no best/ model.")
