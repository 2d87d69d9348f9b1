"""Progress bars on standard error."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(iterable: Iterable[Any] | None = None, **options: Any) -> "tqdm[Any]":
    """Return a bar that is drawn only if our notices are shown, and seldom in a log file."""
    return tqdm(
        iterable,
        file=sys.stderr,
        disable=not logging.getLogger("tensorflow_tts").isEnabledFor(logging.INFO),
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
        dynamic_ncols=True,
        **options,
    )
