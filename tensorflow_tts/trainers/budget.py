"""When a run stops: at a step, at a time, or on a signal."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

# The least share of the time that is measured before the run's length is fitted to it.
_MEASURED_SHARE = 0.05
# The schedule ends a little early, so that a slightly slower finish still completes it.
_MARGIN = 0.97


@dataclass
class Budget:
    """The limits of one call to `train`.

    Attributes:
        steps: The step to reach; None for the planned length, or for as far as the time allows.
        seconds: The time allowed, start-up included.
        received: The signal that asked the run to stop, if any.
    """

    steps: int | None = None
    seconds: float | None = None
    received: int | None = None
    started: float = field(default_factory=lambda: time.monotonic())

    def last_step(self, planned: int) -> float:
        """Return the step at which to stop."""
        if self.steps is not None:
            return self.steps
        return planned if self.seconds is None else math.inf

    def seconds_left(self) -> float:
        """Return the time until the deadline."""
        return math.inf if self.seconds is None else self.started + self.seconds - time.monotonic()

    def fitted_length(self, step: int, step_seconds: float, hold: float) -> int | None:
        """Return the step at which time will run out, once the schedule needs to know it.

        The later this is settled, the less it depends on a guess at the speed.
        """
        left = self.seconds_left()
        if self.seconds is None or left > self.seconds * (1 - max(hold, _MEASURED_SHARE)):
            return None
        return max(1, step + int(_MARGIN * max(left, 0) / step_seconds))

    @contextlib.contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Let Ctrl-C and SIGTERM ask for a stop. A second one has its usual effect."""
        in_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
        before = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def note(number: int, _frame: object) -> None:
            self.received = number
            restore()

        for number in numbers:
            signal.signal(number, note)
        try:
            yield
        finally:
            restore()
