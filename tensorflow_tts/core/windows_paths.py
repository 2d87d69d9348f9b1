"""Spelling a folder's path so that TensorFlow and espeak-ng can open it on Windows.

There, both libraries fail on a path with letters outside ASCII, and TensorFlow also on a network
path such as \\\\server\\share.
"""

import ctypes
import sys
from pathlib import Path

from tensorflow_tts.core.errors import StoredError

_LONGEST_PATH = 32_767


def short_path(folder: str) -> str | None:
    """Return an existing folder's path as it is, or on Windows in ASCII, or None if it has none."""
    if sys.platform != "win32" or folder.isascii():
        return folder
    # A folder's 8.3 short name is usually ASCII, if the disk keeps such names.
    short = ctypes.create_unicode_buffer(_LONGEST_PATH)
    length = ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short))
    return short.value if 0 < length < len(short) and short.value.isascii() else None


def tensorflow_path(folder: Path, advice: str = "Use another folder") -> str:
    """Return a path by which TensorFlow can open an existing folder, or say why there is none."""
    path = short_path(str(folder.absolute()))
    if path is None or (sys.platform == "win32" and path.startswith(("\\\\", "//"))):
        cause = "has letters outside ASCII" if path is None else "is a network path"
        raise StoredError(
            f"TensorFlow on Windows cannot open {folder}, because it {cause}. {advice}, "
            "on a lettered drive and with a plain English name, such as C:\\tts."
        )
    return path
