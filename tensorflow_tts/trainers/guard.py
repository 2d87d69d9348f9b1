"""Callbacks for steps that were not finite: dynamic loss scaling, and recovery from divergence."""

import collections
import logging

import numpy as np

from tensorflow_tts.core.errors import RunError, listing
from tensorflow_tts.trainers.checkpoints import CheckpointManager
from tensorflow_tts.trainers.loop import Callback, DivergenceError, TrainingLoop
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)

# A run has diverged when this many of its last `_WINDOW` steps failed.
_TOO_MANY, _WINDOW = 15, 20
_DOUBLE_SCALE_AFTER = 2000
_MAX_LOSS_SCALE = 2.0**24


class LossScaler(Callback):
    """Halves the float16 loss scale when gradients overflow, and doubles it while they do not."""

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        state = loop.state
        state.steady_steps += 1
        result.overflowed = not (result.finite or _failed_terms(result)) and state.loss_scale > 1
        if result.overflowed or (result.finite and state.steady_steps >= _DOUBLE_SCALE_AFTER):
            factor = 0.5 if result.overflowed else 2.0
            state.loss_scale = min(state.loss_scale * factor, _MAX_LOSS_SCALE)
            state.steady_steps = 0
        result.counters["loss_scale"] = state.loss_scale


class NonFiniteGuard(Callback):
    """Reports skipped steps. If they persist, it goes back to a checkpoint with a new seed."""

    def __init__(self, checkpoints: CheckpointManager, retries: int) -> None:
        self._checkpoints, self._retries = checkpoints, retries

    def on_start(self, loop: TrainingLoop) -> None:
        self._failed: collections.deque[bool] = collections.deque(maxlen=_WINDOW)
        self._fault = "the weights were not finite"

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        # An overflow is how the loss scale finds its ceiling, and no fault.
        if not result.overflowed:
            self._failed.append(not result.finite)
        if not (result.finite or result.overflowed):
            self._fault = _describe(result)
            loop.state.skipped += 1
            log.warning("Skipped step %d and changed nothing: %s.", loop.state.step, self._fault)
        result.counters["skipped_steps"] = loop.state.skipped
        loop.failing = list(self._failed)[-3:] == [True] * 3
        if sum(self._failed) >= _TOO_MANY:
            raise DivergenceError

    def on_divergence(self, loop: TrainingLoop) -> None:
        # Every worker sees failed steps, but only the chief finds bad weights when it saves.
        seen_by_all = loop.workers == 1 or sum(self._failed) >= _TOO_MANY
        restored = self._checkpoints.restore() if self._retries and seen_by_all else None
        if restored is None:
            raise self._error(loop)
        restored.attempt = loop.state.attempt + 1
        loop.state = restored
        self._retries -= 1
        log.warning(
            "Steps keep failing. Going back to step %d with a new seed (%d more tries after this).",
            restored.step,
            self._retries,
        )

    def on_end(self, loop: TrainingLoop) -> None:
        if loop.failing:
            raise self._error(loop)

    def _error(self, loop: TrainingLoop) -> RunError:
        return RunError(
            f"Training stopped at step {loop.state.step}, because steps keep failing: "
            f"{self._fault}. The last good checkpoint is {self._checkpoints.latest() or 'none'}. "
            "If the same clips recur, check their files. Otherwise resume with a lower "
            "--set train.optimizer.learning_rate or with --set train.precision=float32."
        )


def _failed_terms(result: StepResult) -> list[str]:
    return [name for name, values in result.losses.items() if not np.isfinite(values).all()]


def _describe(result: StepResult) -> str:
    clips = result.clips
    if terms := _failed_terms(result):
        by_clip = np.stack(list(result.losses.values()), axis=1)
        clips = [
            clip for clip, row in zip(clips, by_clip, strict=True) if not np.isfinite(row).all()
        ]
        what = f"the {' and '.join(terms)} loss"
    else:
        parts = [name for name, norm in result.norms.items() if not np.isfinite(norm)]
        what = f"the {' and '.join(parts)} gradient" if parts else "a batch statistic"
    return f"{what} was not finite on {listing(clips, 16)}"
