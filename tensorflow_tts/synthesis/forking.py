"""Keeping synthesis from hanging in a forked process.

A child process has only the thread that forked. A lock that another thread held stays locked for
good, and the worker threads of LiteRT and TensorFlow are gone.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from tensorflow_tts.core.errors import RunError
from tensorflow_tts.synthesis.backend import Backend

_Item = TypeVar("_Item")

# A thread that is about to fork holds the gate, and waits for the lock of each step in progress.
_GATE = threading.RLock()
_STEPS: set[Any] = set()
# The process in which TensorFlow first ran a model for us.
_tensorflow_process: int | None = None


@contextlib.contextmanager
def fork_delayed() -> Iterator[None]:
    """Make a fork in another thread wait for the end of this block. Blocks must not be nested.

    This covers every lock that the block takes: LiteRT's, espeak-ng's and those of late imports.
    """
    step = threading.RLock()
    with step:
        with _GATE:
            _STEPS.add(step)
        try:
            yield
        finally:
            _STEPS.discard(step)


def forking_between(items: Iterator[_Item]) -> Iterator[_Item]:
    """Yield the items, and make a fork wait while one is being computed."""
    while True:
        with fork_delayed():
            try:
                item = next(items)
            except StopIteration:
                return
        yield item


def check_tensorflow_process(needed_by: str) -> None:
    """Note that TensorFlow is about to run, and refuse if it first ran before a fork."""
    global _tensorflow_process
    _tensorflow_process = _tensorflow_process or os.getpid()
    if _tensorflow_process != os.getpid():
        raise RunError(
            f"{needed_by} runs on TensorFlow, which does not work after a fork. Load voices only "
            "in the child, start it with multiprocessing's 'spawn' method, or use a TFLite export."
        )


class ForkGuard:
    """A TensorFlow back end that fails in a forked process, where it would otherwise hang."""

    def __init__(self, backend: Backend) -> None:
        self.info, self._backend = backend.info, backend

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        check_tensorflow_process(self.info.name)
        return self._backend(**inputs)


def _wait_for_steps() -> None:
    _GATE.acquire()
    for step in _STEPS.copy():
        with step:
            pass


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_steps, after_in_parent=_GATE.release, after_in_child=_GATE.release
    )
