"""Callbacks that decide how long a run is."""

import collections
import logging
import math
import statistics
from collections.abc import Callable

from tensorflow_tts.trainers.loop import Callback, TrainingLoop
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)

# The least share of the time that is measured before the run's length is fitted to it.
_MEASURED_SHARE = 0.05
# The schedule ends a little early, so that a slightly slower finish still completes it.
_MARGIN = 0.97


class ScheduleFitter(Callback):
    """Sets the length of a run that was given only a time, so that its schedule ends on time.

    It waits for the share `hold` of the time, during which the schedule does not depend on the
    length, because a later estimate of the speed is a better one.
    """

    def __init__(self, hold: float, store_length: Callable[[int], None]) -> None:
        self._share, self._store_length = max(hold, _MEASURED_SHARE), store_length
        self._seconds: collections.deque[float] = collections.deque(maxlen=200)

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        self._seconds.append(result.metrics["step_seconds"])
        left = loop.seconds_left()
        if steps := loop.proposed_length:
            loop.proposed_length = 0
            self._store_length(steps)
            log.info("Set train.steps to %d, to end the schedule with the time allowed.", steps)
        elif math.isinf(loop.length) and len(self._seconds) >= 3:
            most = loop.stop.most_steps
            if (
                left <= loop.stop.seconds * (1 - self._share)
                or loop.state.step >= self._share * most
            ):
                # The slowest step is the one that was traced, which says nothing of the speed.
                seconds = statistics.fmean(sorted(self._seconds)[:-1])
                loop.proposed_length = int(min(loop.state.step + _MARGIN * left / seconds, most))


class EarlyStopping(Callback):
    """Stops a run after `patience` validations in a row with no new best."""

    def __init__(self, patience: int | None) -> None:
        self._patience = patience or math.inf

    def on_start(self, loop: TrainingLoop) -> None:
        if loop.state.validations_since_best >= self._patience and not loop.stopping:
            log.info(
                "Stopping early, after %d validations with no new best. To go on, raise "
                "train.patience or set it to null.",
                loop.state.validations_since_best,
            )
            loop.request_stop()

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        self.on_start(loop)
