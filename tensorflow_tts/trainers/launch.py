"""From the arguments of `train` to a finished run: the setup, the loop and its callbacks."""

import contextlib
import logging
import math
import signal
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import SettingsError, StoredError
from tensorflow_tts.core.files import PathLike, claimed, remove_partials
from tensorflow_tts.modeling.base import Vocoder
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import check_not_pretrained, enclosing_run
from tensorflow_tts.store.run import RunFolder, TrainerState
from tensorflow_tts.trainers import finetuning
from tensorflow_tts.trainers.checkpoints import CheckpointManager
from tensorflow_tts.trainers.cpu import quick_tracing
from tensorflow_tts.trainers.devices import choose_devices
from tensorflow_tts.trainers.guard import LossScaler, NonFiniteGuard
from tensorflow_tts.trainers.loop import Callback, StopCondition, TrainingLoop
from tensorflow_tts.trainers.metrics import ConfigLogger, MetricsLogger, ProgressBar
from tensorflow_tts.trainers.run_config import RunConfig, new_config, resumed_config
from tensorflow_tts.trainers.setup import TrainingSetup
from tensorflow_tts.trainers.start import Start, read_start
from tensorflow_tts.trainers.stopping import EarlyStopping, ScheduleFitter
from tensorflow_tts.trainers.validation import Previewer, Validator

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainResult:
    """Where a run stands. The best step and the scores are None without held-out clips.

    Attributes:
        speaker: One whom it trained on, if the model's first speaker is not among those.
        scores: In fine-tuning, the held-out scores of the base and of the latest model.
    """

    path: Path
    step: int
    best_step: int | None
    best_score: float | None
    skipped_steps: int
    is_vocoder: bool
    speaker: str | None
    scores: tuple[float, float] | None


def launch(
    start: PathLike | Start,
    dump: Dump,
    folder: PathLike,
    *,
    overrides: Mapping[str, Any],
    steps: int | None = None,
    minutes: float | None = None,
    most_steps: float = math.inf,
    strategy: tf.distribute.Strategy | None = None,
) -> TrainResult:
    """Do the work of `train`, for a caller who holds the dump and may have read the start.

    `most_steps` ends a run that is given only a time, and its schedule, if time is left by then.
    """
    if steps is not None and steps < 0:
        raise SettingsError(f"--steps must be zero or more, not {steps}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise SettingsError(f"--minutes must be above zero, not {minutes:g}.")
    stop = StopCondition(steps, 60 * (minutes or math.inf), time.perf_counter(), most_steps)
    check_not_pretrained(Path(folder))
    run = RunFolder(enclosing_run(Path(folder)) or Path(folder))
    devices = choose_devices(strategy)
    # This refuses a folder of other files before a lock is put into it.
    run.exists()
    lock = claimed(run.path) if devices.is_chief else contextlib.nullcontext()
    with devices.explaining_lost_workers(run.path), lock:
        source = _read_start(start, run, dump)
        where = (source.name if source else str(start)) + (" with --set" if overrides else "")
        if source is None or run.exists():
            config = resumed_config(run, source, dump, overrides, where)
            config = config.with_open_length(stop.only_timed and config.origin.length_open)
        else:
            config = new_config(source, dump, overrides, where).with_open_length(stop.only_timed)
        setup = TrainingSetup(config, dump, devices)
        finetuning.start_from_base(source, run, setup, tuned=config.origin.tuned)
        # Everything has been checked, so a refused run leaves its folder as it was.
        if devices.is_chief:
            remove_partials(run.path)
            config.write(run)
        setup.announce()
        with stop.catching_signals(), quick_tracing(setup.trainer.recurrent):
            state = _train(setup, config, run, stop)

    trained = {clip.speaker for clip in setup.batches.clips}
    return TrainResult(
        path=run.path,
        step=state.step,
        best_step=state.best_step,
        best_score=state.best_score,
        skipped_steps=state.skipped,
        is_vocoder=isinstance(setup.model, Vocoder),
        speaker=None if setup.spec.speakers[0] in trained else min(trained),
        scores=finetuning.compare_with_base(run, setup.trainer.score, state),
    )


def _train(
    setup: TrainingSetup, config: RunConfig, run: RunFolder, stop: StopCondition
) -> TrainerState:
    settings, trainer, devices = setup.settings.train, setup.trainer, setup.devices
    checkpoints = CheckpointManager(
        run,
        setup.variables.checkpointed,
        setup.save_model,
        every=settings.checkpoint_every,
        keep=settings.keep_checkpoints,
    )
    logger, bar = MetricsLogger(run, settings.log_every, trainer.check_metrics), ProgressBar()
    callbacks: list[Callback] = [LossScaler()] if settings.precision == "mixed_float16" else []
    callbacks += [NonFiniteGuard(checkpoints, settings.retries), bar]
    if devices.is_chief:
        # Step 0 of fine-tuning is the base, with which the tuned model is compared.
        also_at = (trainer.first_check, 0 if config.origin.tuned else None)
        when: dict[str, Any] = {"every": settings.validate_every, "also_at": also_at}
        callbacks += [
            ScheduleFitter(
                settings.optimizer.schedule.hold, lambda n: config.with_length(n).write(run)
            ),
            logger,
            ConfigLogger(logger),
            Previewer(
                logger=logger,
                preview=setup.preview,
                sample_rate=setup.spec.features.sample_rate,
                histograms=setup.variables.weights if settings.histograms else {},
                **when,
            ),
            Validator(
                logger=logger,
                evaluate=setup.evaluate,
                score=trainer.score,
                save_model=setup.save_model,
                **when,
            ),
            EarlyStopping(settings.patience),
            checkpoints,
        ]

    if state := checkpoints.restore():
        log.info("Resuming from %s.", run.checkpoint_path(state.step))
    elif not config.origin.tuned:
        setup.initialize(fine_tuning=False)
    loop = TrainingLoop(
        step=setup.step,
        batches=setup.training_batches,
        callbacks=callbacks,
        stop=stop,
        length=math.inf if config.origin.length_open else settings.steps,
        state=state or TrainerState(),
        clock=time.perf_counter,
        workers=devices.workers,
    )
    _check_start(loop, setup, run)
    with contextlib.closing(logger), contextlib.closing(bar):
        loop.run()
    if loop.interrupted:
        log.info("Saved step %d. Run the same command to resume.", loop.state.step)
        raise KeyboardInterrupt if stop.received == signal.SIGINT else SystemExit(143)
    return loop.state


def _check_start(loop: TrainingLoop, setup: TrainingSetup, run: RunFolder) -> None:
    step, settings = loop.state.step, setup.settings.train
    if not setup.devices.agree_on(step):
        raise StoredError(
            f"The workers found different checkpoints in {run.path}. "
            "Give them all the same run folder, on a shared disk."
        )
    if step >= loop.last_step:
        log.info("The run is already at step %d. Give --steps to go on.", step)
        return
    if step >= loop.length and settings.optimizer.schedule.kind == "cosine":
        log.warning(
            "The schedule ended at train.steps=%d, so the learning rate stays at its floor. "
            "To learn more, raise that with --set.",
            loop.length,
        )
    setup.check_memory(range(step, loop.stop.steps or max(settings.steps, step + 1)))


def _read_start(start: PathLike | Start, run: RunFolder, dump: Dump) -> Start | None:
    """Return what the run starts from, or None if that is the run itself."""
    if isinstance(start, Start):
        return start
    own = enclosing_run(Path(start))
    if own is not None and own.resolve() == run.path.resolve():
        return None
    return finetuning.with_tuning_settings(read_start(start), dump)
