"""The training loop. It takes steps, and leaves everything else to its callbacks."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.store.run import TrainerState
from tensorflow_tts.trainers.step import StepResult


class DivergenceError(Exception):
    """Raised by a callback when training cannot go on from the current weights."""


class Callback:
    """Something that happens around the steps. Callbacks are called in the order given."""

    def on_start(self, loop: "TrainingLoop") -> None:
        """Act before the first step, and again whenever the run has gone back to a checkpoint."""

    def after_step(self, loop: "TrainingLoop", result: StepResult) -> None:
        """Act on the step that has just brought the run to `loop.state.step`."""

    def on_divergence(self, loop: "TrainingLoop") -> None:
        """Answer a `DivergenceError`. One callback must replace `loop.state`, or raise."""

    def on_end(self, loop: "TrainingLoop") -> None:
        """Act after the last step."""


@dataclass
class StopCondition:
    """When a run stops: at a step, at a time, or on a signal.

    Attributes:
        steps: The step to reach; None for the planned length, or for as far as the time allows.
        seconds: The time allowed, start-up included.
        started: When that time began, by the loop's clock.
        most_steps: Where a run that is given only a time stops, though time is left.
        received: The signal that asked this process to stop, if any.
    """

    steps: int | None = None
    seconds: float = math.inf
    started: float = 0.0
    most_steps: float = math.inf
    received: int | None = None

    @property
    def only_timed(self) -> bool:
        """Whether time is the only limit."""
        return self.steps is None and math.isfinite(self.seconds)

    @contextlib.contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Let Ctrl-C and SIGTERM ask for a stop. A second one has its usual effect."""
        with contextlib.ExitStack() as handlers:

            def note(number: int, _frame: object) -> None:
                self.received = number
                handlers.close()

            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    before = signal.signal(number, note) or signal.SIG_DFL
                    handlers.callback(signal.signal, number, before)
            yield


@dataclass(kw_only=True)
class TrainingLoop:
    """Takes steps until the stop condition is met.

    Attributes:
        step: A `TrainStep`, or anything that is called like one.
        batches: Gives the batches from a state's step on.
        length: The planned steps, for the learning-rate schedules. Infinite until it is known.
        workers: The number of processes that run this loop together.
        proposed_length: A length that every worker adopts after the next step, or 0.
        stopping: Whether the latest step is the last.
        interrupted: Whether any worker received a signal.
        failing: Whether the latest steps all failed, so that the weights may be the cause.
    """

    step: Callable[..., StepResult]
    batches: Callable[[TrainerState], Iterator[Any]]
    callbacks: Sequence[Callback]
    stop: StopCondition
    length: float
    state: TrainerState = field(default_factory=TrainerState)
    clock: Callable[[], float] = time.perf_counter
    workers: int = 1
    proposed_length: int = 0
    stopping: bool = False
    interrupted: bool = False
    failing: bool = False
    _stop_requested: bool = False

    @property
    def last_step(self) -> float:
        """The step at which to stop."""
        if self.stop.only_timed:
            return self.stop.most_steps
        return self.length if self.stop.steps is None else self.stop.steps

    def seconds_left(self) -> float:
        """Return the time until the deadline."""
        return max(self.stop.started + self.stop.seconds - self.clock(), 0)

    def request_stop(self) -> None:
        """Stop now, or after one more step if other workers must hear of it."""
        self._stop_requested = True
        self.stopping |= self.workers == 1

    def run(self) -> None:
        """Train, and start again from wherever the callbacks put the run after a divergence."""
        while True:
            try:
                return self._attempt()
            except DivergenceError:
                for callback in self.callbacks:
                    callback.on_divergence(self)

    def _attempt(self) -> None:
        self.stopping = self.state.step >= self.last_step
        self.failing = self._stop_requested = False
        for callback in self.callbacks:
            callback.on_start(self)
        batches = self.batches(self.state)
        try:
            while not self.stopping:
                result = self._take_step(batches)
                for callback in self.callbacks:
                    callback.after_step(self, result)
        except StoredError as error:
            # The training or held-out data is at fault, so the weights are worth saving.
            self._end()
            raise StoredError(f"{error} The run is saved at step {self.state.step}.") from None
        self._end()

    def _take_step(self, batches: Iterator[Any]) -> StepResult:
        began = self.clock()
        batch = next(batches)
        waited = self.clock() - began
        # Clocks and signals differ between workers, so each acts only on the summed votes.
        done = self._stop_requested or self.seconds_left() == 0
        votes = [self.stop.received is not None, done, self.proposed_length]
        result = self.step(batch, self.state, length=self.length, votes=votes)
        result.metrics |= {"step_seconds": self.clock() - began, "data_seconds": waited}

        self.state.step += 1
        signalled, anyone_done, length = result.votes
        self.length = round(length) or self.length
        self.interrupted = bool(signalled)
        self.stopping = bool(signalled or anyone_done) or self.state.step >= self.last_step
        return result

    def _end(self) -> None:
        for callback in self.callbacks:
            callback.on_end(self)
