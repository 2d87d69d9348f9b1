"""What a command shows: our notices and errors, an exit status, and none of TensorFlow's noise."""

import contextlib
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TextIO, cast

from tqdm import tqdm

from tensorflow_tts.core.errors import InputError, RunError, escape_controls
from tensorflow_tts.core.quiet import silencing_enabled


class _Handler(logging.Handler):
    """Prints above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(label + escape_controls(record.getMessage()), file=sys.stderr)


class _Escaping:
    """Standard output on which names from the user's files cannot act as terminal codes."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(escape_controls(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextlib.contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """Unwind on Ctrl-C and on SIGTERM, so that temporary files are removed."""
    stops: list[BaseException] = []

    def stop(number: int, _frame: object) -> None:
        stops.append(KeyboardInterrupt() if number == signal.SIGINT else SystemExit(143))
        raise stops[-1]

    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {n: signal.signal(n, stop) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
        # TensorFlow and the import system can turn the interruption into any other error.
        if stops:
            raise stops[0] from None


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
        with (
            _stopping_on_signals(),
            silencing_enabled(),
            contextlib.redirect_stdout(cast(TextIO, _Escaping(sys.stdout))),
        ):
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
    print(f"error: {escape_controls(message)}", file=sys.stderr)
    return status
