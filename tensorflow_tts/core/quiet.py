"""Hiding what native libraries print straight to file descriptor 2."""

import contextlib
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Iterator

# The descriptor belongs to the process, so two threads must not swap it at once.
_LOCK = threading.RLock()


@contextlib.contextmanager
def silenced_stderr(*explained: type[BaseException]) -> Iterator[None]:
    """Hold back standard error, and replay it only if the block raises.

    Our own notices are held back too, as are other threads', so keep the block short.

    Args:
        explained: Errors whose own message says enough. Nothing is replayed for them.
    """
    with _LOCK, tempfile.TemporaryFile() as held:
        try:
            with _diverted(held.fileno()), _root_logger_kept():
                yield
        except explained:
            raise
        except Exception:
            held.seek(0)
            if sys.stderr is not None:
                sys.stderr.write(held.read().decode(errors="replace"))
            raise


@contextlib.contextmanager
def _diverted(target: int) -> Iterator[None]:
    if sys.stderr is None:  # A windowed program has none.
        yield
        return
    sys.stderr.flush()
    original = os.dup(2)
    try:
        os.dup2(target, 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)


@contextlib.contextmanager
def _root_logger_kept() -> Iterator[None]:
    # absl gives a root logger without handlers one of its own, which would print all else twice.
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        yield
    finally:
        logging.root.removeHandler(placeholder)
