"""Text files in whichever ordinary encoding they were saved."""

import codecs
from pathlib import Path

from tensorflow_tts.core.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, *, max_bytes: int | None = None) -> str:
    """Read a user's text file, with `\\n` for every kind of line end."""
    try:
        with path.open("rb") as file:
            data = file.read(-1 if max_bytes is None else max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if max_bytes is not None and len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes. Check the path.")
    return decode_text(data, str(path))


def decode_text(data: bytes, where: str) -> str:
    """Decode a user's text, with `\\n` for every kind of line end."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise InputError(f"{where} is not readable as text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
