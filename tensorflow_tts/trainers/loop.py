"""The outer loop: steps, logs, checkpoints, and going back when a run keeps failing."""

import collections
import logging
import math
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import RunError, SettingsError, StoredError
from tensorflow_tts.core.progress import progress
from tensorflow_tts.datasets.pipeline import Element
from tensorflow_tts.trainers.budget import Budget
from tensorflow_tts.trainers.checkpoints import NonFiniteWeightsError, Position
from tensorflow_tts.trainers.guard import Guard
from tensorflow_tts.trainers.job import Job
from tensorflow_tts.trainers.keeper import Keeper
from tensorflow_tts.trainers.monitor import Means
from tensorflow_tts.trainers.run_folder import RunConfig
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)

_BAR = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}{postfix}]"


class Loop:
    """Trains a job in a run folder until its budget ends.

    Attributes:
        interrupted: Whether any worker was asked to stop by a signal.
    """

    def __init__(self, job: Job, folder: Path, config: RunConfig, budget: Budget) -> None:
        self.job, self.folder, self.config, self.budget = job, folder, config, budget
        self.keeper, self.position = Keeper(folder, job), Position()
        self.interrupted = False
        self._settings = config.settings.train
        self._length: float = math.inf if config.origin.length_open else self._settings.steps
        self._last_step = budget.last_step(self._settings.steps)
        self._recent_seconds: collections.deque[float] = collections.deque(maxlen=200)

    def run(self) -> None:
        """Resume or start, train, and save."""
        self._restore()
        if self.position.step >= self._last_step:
            log.info("The run is already at step %d. Give --steps to go on.", self.position.step)
            self.keeper.save(self.position, last=True)
            return
        if (
            self.position.step >= self._length
            and self._settings.optimizer.schedule.kind == "cosine"
        ):
            log.warning(
                "The schedule ended at train.steps=%d, so the learning rate stays at its floor. "
                "To learn more, raise that with --set.",
                self._length,
            )
        last = self._settings.steps if math.isinf(self._last_step) else int(self._last_step)
        ahead = range(self.position.step, max(last, self.position.step + 1))
        for steps, batches in self.job.stages(ahead):
            self._try_largest_batch(batches.largest(), steps[-1])
        if self.position.step == 0:
            self.keeper.save(self.position)
        total = self.budget.seconds if math.isinf(self._last_step) else self._last_step
        with progress(total=total, initial=self._done(), bar_format=_BAR, smoothing=0.05) as bar:
            for retries in range(self._settings.retries, -1, -1):
                guard = Guard(self._settings.precision == "mixed_float16")
                try:
                    if self._attempt(guard, bar):
                        return
                except NonFiniteWeightsError:
                    if self.job.devices.workers > 1:
                        retries = 0
                self._go_back(guard, retries)

    def _restore(self) -> None:
        restored = self.keeper.restore()
        if restored is not None:
            self.position = restored
            log.info("Resuming from %s.", self.keeper.checkpoints.path(restored.step))
        elif not self.config.origin.tuned:
            self.job.initialize(tuning=False)
        if not self.job.devices.agree_on(self.position.step):
            raise StoredError(
                f"The workers found different checkpoints in {self.folder}. "
                "Give them all the same run folder, on a shared disk."
            )

    def _try_largest_batch(self, element: Element, step: int) -> None:
        """Meet a lack of memory now, and not hours into the run."""
        advice = "lower train.batch_size or data.max_seconds, or raise train.accumulate"
        log.info(
            "Trying the largest batch (%d clips, %d frames). If memory runs out, %s.",
            *(element.count, element.frames, advice),
        )
        try:
            self.job.stepper.train(element, step, seed=0, rates=self._rates(), apply=False)
        except tf.errors.ResourceExhaustedError:
            raise SettingsError(
                f"The largest batch ({int(element.count)} clips, {int(element.frames)} frames) "
                f"does not fit in memory. With --set, {advice}."
            ) from None

    def _attempt(self, guard: Guard, bar: Any) -> bool:
        """Train until the budget ends, and return True; or until the guard gives up."""
        position, settings, means = self.position, self._settings, Means()
        seed = settings.seed + position.attempt * 2**32
        elements = self.job.elements(seed, position.step)
        while True:
            stop = self._step(elements, seed, guard, means) or position.step >= self._last_step
            if guard.persistent:
                return False
            if stop or position.step % settings.log_every == 0:
                self._report(means.take(), bar)
            bar.set_description_str(f"step {position.step}", refresh=False)
            bar.update(self._done() - bar.n)
            if guard.suspicious:
                if stop:
                    self._stop_in_doubt(guard)
                continue
            early = position.step == self.job.trainer.first_check
            due = stop or early or position.step % settings.validate_every == 0
            is_best = due and not self.interrupted and self.keeper.validate(position)
            if stop or is_best or position.step % settings.checkpoint_every == 0:
                self.keeper.save(position, last=stop)
            if stop:
                return True

    def _step(self, elements: Any, seed: int, guard: Guard, means: Means) -> bool:
        """Take one step, and return whether any worker wants to stop."""
        position, rates, began = self.position, self._rates(), time.perf_counter()
        element = self._next(elements)
        waited = time.perf_counter() - began
        # Clocks and signals differ between workers, so each acts only on the summed votes.
        votes = [self.budget.received is not None, self.budget.seconds_left() <= 0, self._fit()]
        result = self.job.stepper.train(
            element,
            position.step,
            seed=seed,
            rates=rates,
            loss_scale=guard.loss_scale(position),
            votes=[float(vote) for vote in votes],
        )
        position.step += 1
        rows = element.rows.numpy()[: int(element.count)]
        guard.observe(result, [self.job.batches.clips[row].id for row in rows], position)
        self._recent_seconds.append(time.perf_counter() - began)
        audio = int(element.frames) * self.job.dump.info.features.frame_seconds
        timing = {"step_seconds": self._recent_seconds[-1], "data_seconds": waited}
        means.add({**self._figures(result, rates), **timing, "audio_seconds": audio})

        signalled, out_of_time, length = result.votes
        if length:
            self._set_length(round(length))
        self.interrupted = bool(signalled)
        return bool(signalled or out_of_time)

    def _next(self, elements: Any) -> Element:
        try:
            element: Element = next(elements)
        except tf.errors.OpError as error:
            self.keeper.save(self.position, last=True)
            raise StoredError(
                f"{self.job.dump.path} changed during training: {error.message[-300:]}. "
                f"The run is saved at step {self.position.step}. "
                "Put the dump back and run the same command to resume."
            ) from None
        return element

    def _rates(self) -> list[float]:
        rates = []
        for learner in self.job.state.learners:
            start, optimizer = learner.part.start, learner.part.optimizer
            factor = optimizer.schedule.at(max(self.position.step - start, 0), self._length - start)
            rates.append(optimizer.learning_rate * factor)
        return rates

    def _fit(self) -> int:
        """Return the length that fits the time, if now is the moment to settle it; else 0."""
        if math.isfinite(self._length) or not self.keeper.writes or len(self._recent_seconds) < 3:
            return 0
        # The first step of a phase includes tracing it, which says nothing of the speed.
        seconds = statistics.fmean(sorted(self._recent_seconds)[:-1])
        hold = self._settings.optimizer.schedule.hold
        return self.budget.fitted_length(self.position.step, seconds, hold) or 0

    def _set_length(self, steps: int) -> None:
        self._length, self.config = steps, self.config.with_length(steps)
        if self.keeper.writes:
            self.config.write(self.folder)
            log.info("Set train.steps to %d, to end the schedule with the time allowed.", steps)

    def _figures(self, result: StepResult, rates: list[float]) -> dict[str, float]:
        figures = {}
        if result.finite:
            figures = {name: float(np.mean(values)) for name, values in result.values.items()}
            figures = {"loss": self.job.stepper.total(figures) or 0.0, **figures}
        for learner, rate in zip(self.job.state.learners, rates, strict=True):
            name = learner.part.name
            if name in result.norms:
                prefix = "" if name == "model" else f"{name}_"
                figures[f"{prefix}gradient_norm"] = result.norms[name]
                figures[f"{prefix}learning_rate"] = rate
        return figures

    def _report(self, figures: dict[str, float], bar: Any) -> None:
        speed = figures["audio_seconds_per_second"] = (
            figures["audio_seconds"] / figures["step_seconds"]
        )
        figures["skipped_steps"] = self.position.skipped
        if self._settings.precision == "mixed_float16":
            figures["loss_scale"] = self.position.loss_scale
        self.keeper.record(self.position.step, "train", figures)
        loss = figures.get("loss", math.nan)
        bar.set_postfix_str(f"loss {loss:.3f}, {speed:.1f} audio s/s", refresh=False)

    def _done(self) -> float:
        """Return the progress bar's count: steps, or seconds where only time limits the run."""
        if math.isfinite(self._last_step) or self.budget.seconds is None:
            return self.position.step
        return self.budget.seconds - max(self.budget.seconds_left(), 0)

    def _go_back(self, guard: Guard, retries: int) -> None:
        attempt, restored = self.position.attempt, retries and self.keeper.restore()
        if not restored:
            self._stop_in_doubt(guard)
            return
        restored.attempt, self.position = attempt + 1, restored
        log.warning(
            "Steps keep failing. Going back to step %d with a new seed (%d more tries after this).",
            *(restored.step, retries - 1),
        )

    def _stop_in_doubt(self, guard: Guard) -> None:
        steps = self.keeper.checkpoints.steps()
        last = self.keeper.checkpoints.path(steps[-1]) if steps else "none"
        raise RunError(
            f"Training stopped at step {self.position.step}, because steps keep failing: "
            f"{guard.last_fault}. The last good checkpoint is {last}. If the same clips recur, "
            "check their files. Otherwise resume with a lower --set train.optimizer.learning_rate "
            "or with --set train.precision=float32."
        )
