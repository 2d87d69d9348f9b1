"""Hiding what native libraries print straight to file descriptor 2.

The descriptor belongs to the whole process. Only the command line may divert it, since a program
that imports this package would lose the logs of its other threads.
"""

import contextlib
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextvars import ContextVar

# Other threads start with the default, so two threads never swap the descriptor at once.
_ENABLED = ContextVar("silencing_enabled", default=False)


@contextlib.contextmanager
def silencing_enabled() -> Iterator[None]:
    """Let `silenced_stderr` act in this thread."""
    token = _ENABLED.set(True)
    try:
        yield
    finally:
        _ENABLED.reset(token)


def in_command() -> bool:
    """Whether this thread runs a command, so that the process is ours and no other program's."""
    return _ENABLED.get()


@contextlib.contextmanager
def silenced_stderr(*explained: type[BaseException]) -> Iterator[None]:
    """In a command, hold back standard error, and replay it only if the block raises.

    Our own notices are held back too, so keep the block short. Outside a command it does nothing.

    Args:
        explained: Errors whose own message says enough. Nothing is replayed for them.
    """
    # A windowed program has no standard error.
    if not _ENABLED.get() or sys.stderr is None:
        yield
        return
    with tempfile.TemporaryFile() as held:
        try:
            with _diverted(held.fileno()):
                yield
        except explained:
            raise
        except Exception:
            held.seek(0)
            sys.stderr.write(held.read().decode(errors="replace"))
            raise


@contextlib.contextmanager
def _diverted(target: int) -> Iterator[None]:
    sys.stderr.flush()
    # absl gives a root logger without handlers one of its own, which would print all else twice.
    original, placeholder = os.dup(2), logging.NullHandler()
    try:
        logging.root.addHandler(placeholder)
        os.dup2(target, 2)
        yield
    finally:
        logging.root.removeHandler(placeholder)
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)
