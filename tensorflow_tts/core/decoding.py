"""Reading a user's text files, in whichever encoding they were saved."""

import codecs
import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tensorflow_tts.core.errors import InputError, SettingsError

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_log = logging.getLogger(__name__)


class EncodingError(InputError):
    """Some bytes are not valid in the encoding that was given or detected."""


def read_bytes(path: Path, max_bytes: int | None = None) -> bytes:
    """Read a user's file, unless it is too large."""
    try:
        with path.open("rb") as file:
            data = file.read(-1 if max_bytes is None else max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if max_bytes is not None and len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes. Check the path.")
    return data


def read_text(path: Path, *, encoding: str | None = None, max_bytes: int | None = None) -> str:
    """Read a text file, with `\\n` for every kind of line end. `encoding` overrides detection."""
    return decode_text(read_bytes(path, max_bytes), str(path), encoding)


def decode_text(data: bytes, where: str, encoding: str | None = None) -> str:
    """Do as `read_text` does, for bytes that messages call `where`."""
    chosen = choose_encoding(data, where, encoding)
    if encoding is None and chosen != "utf-8":
        _log.info("%s is not UTF-8, so it is read as %s.", where, chosen)
    return "".join(decode_lines(io.BytesIO(data), where, chosen))


def choose_encoding(data: bytes, where: str, encoding: str | None = None) -> str:
    """Return `encoding`, or else the one that chardet finds. Refuse a file that is not text."""
    # One `--encoding` covers many files, and Praat and Notepad save some of them as Unicode.
    if encoding is not None and not data.startswith(_BYTE_ORDER_MARKS):
        return encoding
    import chardet

    eras = chardet.EncodingEra
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        # DOS and mainframe code pages would only add wrong guesses for short files.
        encoding_era=eras.MODERN_WEB | eras.LEGACY_ISO | eras.LEGACY_MAC,
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if (found is None and b"\0" in data) or data.startswith((b"%PDF-", b"{\\rtf")):
        raise InputError(
            f"{where} is not plain text. If it is a workbook or a document, save it as UTF-8 "
            "text or CSV. If it is an archive, unpack it."
        )
    return "utf-8" if found in (None, "ascii", "utf-8-sig") else str(found)


def decode_lines(stream: BinaryIO, where: str, encoding: str) -> Iterator[str]:
    """Yield a stream's lines with `\\n` as their end, and without byte-order marks."""
    lines_read = 0
    try:
        with io.TextIOWrapper(stream, encoding) as lines:
            for line in lines:
                lines_read += 1
                yield line.lstrip("\ufeff")
    except LookupError:
        raise SettingsError(
            f"{encoding!r} is not a text encoding. Use a name such as utf-8, cp1251 or gbk."
        ) from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            lines_read += error.object[: error.start].count(b"\n")
        raise EncodingError(
            f"{where}, line {lines_read + 1} is not valid {encoding}. "
            "Retype that line and save the file as UTF-8, or name its encoding with --encoding."
        ) from None
