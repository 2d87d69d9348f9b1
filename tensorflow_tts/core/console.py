"""What a command shows: our notices and errors, an exit status, and none of TensorFlow's noise."""

import io
import logging
import os
import sys
from collections.abc import Callable

from tqdm import tqdm

from tensorflow_tts.core.errors import InputError, RunError


class _Handler(logging.Handler):
    """Prints above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(label + record.getMessage(), file=sys.stderr)


def run_command(work: Callable[[], None], *, notices: bool = True) -> int:
    """Return 0, or print what went wrong and return 2 for the input's fault or 1 for the work's."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console with a narrow encoding must not fail on a phoneme or a file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("tensorflow_tts"), _Handler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if notices else logging.WARNING)
    try:
        work()
    except (InputError, RunError) as error:
        return _fail(str(error), 1 if isinstance(error, RunError) else 2)
    except BrokenPipeError:
        # The reader has left. Python flushes again at exit, which would print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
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
