"""What reaches standard error: our notices and warnings, and none of TensorFlow's chatter."""

import contextlib
import logging
import os
import sys
from collections.abc import Iterator

from tqdm import tqdm


class _Handler(logging.Handler):
    """Prints above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(label + record.getMessage(), file=sys.stderr)


@contextlib.contextmanager
def show_notices() -> Iterator[None]:
    """Print the package's log to standard error."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    logger, handler = logging.getLogger("tensorflow_tts"), _Handler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
