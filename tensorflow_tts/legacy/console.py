"""Notices and exit statuses for the old commands and scripts, as `tensorflow-tts` gives them."""

import logging
import os
import sys
from collections.abc import Callable

from tqdm import tqdm

from tensorflow_tts.core.errors import InputError, RunError


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(label + record.getMessage(), file=sys.stderr)


def run_command(work: Callable[[], None], *, notices: bool = True) -> int:
    """Return 0, or print what went wrong and return 2 for the input's fault or 1 for the work's."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    logger, handler = logging.getLogger("tensorflow_tts"), _Handler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if notices else logging.WARNING)
    try:
        work()
    except (InputError, RunError) as error:
        return _fail(str(error), 1 if isinstance(error, RunError) else 2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = "Check the path, its permissions and the free space."
        return _fail(f"{place}{error.strerror or error}. {advice}", 2)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
