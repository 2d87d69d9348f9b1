"""Progress bars on standard error."""

import contextlib
import contextvars
import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm

# A mistake that is found at once is reported with no bar above it.
_DELAY = 2
_inside_job = contextvars.ContextVar("inside_job", default=False)


def progress(
    iterable: Iterable[Any] | None = None, *, wanted: bool = True, **options: Any
) -> "tqdm[Any]":
    """Return a bar that is drawn only if our notices are shown, and seldom in a log file."""
    shown = wanted and logging.getLogger("tensorflow_tts").isEnabledFor(logging.INFO)
    return tqdm(
        iterable,
        file=sys.stderr,
        disable=not shown or _inside_job.get(),
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
        dynamic_ncols=True,
        **options,
    )


class JobProgress:
    """One bar for a job of several stages, which shows the stage and the time left."""

    def __init__(self) -> None:
        self._bar = progress(
            total=1, bar_format="{percentage:3.0f}%|{bar:20}| {desc}", delay=_DELAY, miniters=0
        )
        self._began = self._end = time.monotonic()
        self._stage, self._reserve = "", 0.0

    def stage(self, name: str, end: float, reserve: float = 0.0) -> None:
        """Begin a stage.

        Args:
            name: What is being done.
            end: When the whole job is expected to end, by `time.monotonic`.
            reserve: The seconds that the later stages need, however late this one ends.
        """
        self._stage, self._end, self._reserve = name, end, reserve
        self.draw()

    def draw(self) -> None:
        """Bring the bar up to date."""
        now = time.monotonic()
        left = max(self._end - now, self._reserve)
        spent = now - self._began
        time_left = f"{tqdm.format_interval(left)} left" if left else "nearly done"
        self._show(min(spent / max(spent + left, 1), 0.99), f"{time_left}. {self._stage}")

    def _show(self, share: float, text: str) -> None:
        self._bar.set_description_str(text, refresh=False)
        self._bar.update(share - self._bar.n)

    @classmethod
    @contextlib.contextmanager
    def shown(cls) -> Iterator["JobProgress"]:
        """Keep the bar moving, in place of every other bar that this thread would draw."""
        job, finished = cls(), threading.Event()

        def tick() -> None:
            while not finished.wait(1):
                job.draw()

        token, ticker = _inside_job.set(True), threading.Thread(target=tick, daemon=True)
        ticker.start()
        with job._bar:
            try:
                yield job
            finally:
                finished.set()
                ticker.join()
                _inside_job.reset(token)
            job._show(1, f"Done in {tqdm.format_interval(time.monotonic() - job._began)}.")
