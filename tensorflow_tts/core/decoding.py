"""Text files in whichever ordinary encoding they were saved."""

import codecs
import logging
import re
from pathlib import Path
from typing import NamedTuple

from tensorflow_tts.core.errors import InputError, SettingsError

_log = logging.getLogger(__name__)

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = (
    (b"PK\x03\x04", "a workbook, a Word document or a ZIP archive"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1", "an Excel workbook or a Word document"),
    (b"%PDF-", "a PDF"),
    (b"{\\rtf", "rich text (RTF)"),
    (b"\x1f\x8b\x08", "compressed with gzip"),
)
_DAMAGE = re.compile("[\0\ufffd\ud800-\udfff]")
_CONTROLS = re.compile(b"[\x01-\x08\x0e-\x19]")

# Any bytes decode as cp1252, so the result has to be judged. Western text has few accented
# letters, which all fit one of these alphabets: loanwords and most languages, Italian, Icelandic.
_ALPHABETS = ("àáâãäåæçèéêëíîïñóôõöøùúûüœß", "àèéìíòóùú", "áæéíðóöúýþ")
_PUNCTUATION = "‘’“”„–—…«»°·•©®™´ºª\xa0\xad"
# Signs that stand apart from words or at their start.
_SIGNS = "£€¥¢¿¡§±×÷½¼¾²³µ"
_SAMPLE = 200_000


class EncodingError(InputError):
    """The encoding of some text cannot be told, or the text is damaged."""


class Decoded(NamedTuple):
    """Text with `\\n` line ends, and the legacy encoding that was assumed for it, if any."""

    text: str
    assumed: str | None = None


def read_bytes(path: Path, max_bytes: int | None = None) -> bytes:
    """Read a user's file, unless it is too large."""
    try:
        with path.open("rb") as file:
            # The size is not enough, because pipes and devices report none.
            too_large = max_bytes is not None and path.stat().st_size > max_bytes
            data = b"" if too_large else file.read(-1 if max_bytes is None else max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if too_large or (max_bytes is not None and len(data) > max_bytes):
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes. Check the path.")
    return data


def read_text(path: Path, *, max_bytes: int | None = None) -> str:
    """Read a user's text file, with `\\n` for every kind of line end."""
    return decode_text(read_bytes(path, max_bytes), str(path))


def decode_text(data: bytes, where: str) -> str:
    """Decode a user's text, with `\\n` for every kind of line end. Damage is refused."""
    text, assumed = decode_leniently(data, where)
    if damage := _DAMAGE.search(text):
        line = text.count("\n", 0, damage.start()) + 1
        raise EncodingError(f"{where}, line {line}: a character is damaged. Save it as UTF-8.")
    if assumed:
        _log.info("%s is not UTF-8, so it is read as %s.", where, assumed)
    return text


def decode_leniently(data: bytes, where: str, encoding: str | None = None) -> Decoded:
    """Decode text in which a few bytes may be bad. `is_damaged` finds the lines that they spoil.

    Args:
        data: The bytes of a file.
        where: Its name, for messages.
        encoding: What the user says it is. A byte-order mark overrules this.
    """
    for signature, kind in _NOT_TEXT:
        if data.startswith(signature):
            raise InputError(f"{where} is {kind}, not plain text. Save it as UTF-8 text or CSV.")
    assumed = None
    if wide := _wide_encoding(data):
        encoding = wide
    elif data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    elif encoding is None:
        encoding = _narrow_encoding(data, where)
        assumed = None if encoding == "utf-8" else encoding
    try:
        text = data.decode(encoding, "replace")
    except (LookupError, ValueError):
        raise SettingsError(
            f"{encoding!r} is not a text encoding. Use a name such as utf-8, cp1251 or gbk."
        ) from None
    # DOS tools end a file with Ctrl-Z, and a crash can pad it with zeros.
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    return Decoded(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), assumed)


def is_damaged(text: str) -> bool:
    """Whether some of the text could not be decoded, now or by an earlier program."""
    return _DAMAGE.search(text) is not None


def _wide_encoding(data: bytes) -> str | None:
    """Recognise UTF-16 and UTF-32 by their mark, or by the zero bytes of ASCII characters."""
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    sample = data[:_SAMPLE].rstrip(b"\0")
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if even + odd < max(1, 0.02 * len(sample)):
        return None
    for name, top in (("utf-32-le", sample[3::4]), ("utf-32-be", sample[0::4])):
        if top and not any(top) and even and odd:
            return name
    name = "utf-16-le" if odd > even else "utf-16-be"
    one_sided = max(even, odd) > 3 * min(even, odd)
    has_lines = "\n" in data[:_SAMPLE].decode(name, "replace") and even + odd > 1
    return name if one_sided and (has_lines or 5 * (even + odd) >= len(sample)) else None


def _narrow_encoding(data: bytes, where: str) -> str:
    if len(_CONTROLS.findall(data, 0, _SAMPLE)) > 2 + 0.02 * min(len(data), _SAMPLE):
        raise InputError(f"{where} is not a text file. Check the path, or save it as UTF-8.")
    if _is_utf8(data):
        return "utf-8"
    lines = data.splitlines()
    accented = [line for line in lines if not line.isascii()]
    bad = [line for line in accented if not _is_utf8(line)]
    sample = b"\n".join(bad)[:_SAMPLE]
    as_utf8 = sample.decode("utf-8", "replace")
    spoilt = as_utf8.count("\ufffd")
    intact = sum(not character.isascii() for character in as_utf8) - spoilt
    western = _is_western(sample.decode("cp1252", "replace"))
    # Legacy text is seldom valid UTF-8 by chance, so valid accents show a damaged UTF-8 file.
    good = len(accented) - len(bad)
    if good >= len(bad) or intact > 2 * spoilt or (good and western):
        return "utf-8"
    if western:
        return "cp1252"
    if 2 < spoilt < len(sample) / 4 and _is_western(sample.decode("mac-roman")):
        return "mac-roman"
    if len(bad) <= max(1, len(lines) // 10) and spoilt <= 4 * len(bad):
        return "utf-8"
    raise EncodingError(
        f"{where} is neither UTF-8 nor Western European text, so its encoding cannot be told. "
        "Save it as UTF-8."
    )


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


def _is_western(text: str) -> bool:
    """Whether nine in ten of the characters beyond ASCII make sense where they stand."""
    total, sensible, letters = 0, 0, []
    padded = f"  {text}  "
    for match in re.finditer(r"[^\0-\x7f]", padded):
        total += 1
        character, at = match[0], match.start()
        before, after = padded[at - 1], padded[at + 1]
        if not any(c.isascii() for c in padded[at - 2 : at + 3]):
            continue
        if character in _PUNCTUATION:
            sensible += 1
        elif character in _SIGNS:
            sensible += not before.isalpha() or (character == "²" and not after.isalpha())
        elif character.isalpha():
            in_run = all(c.isalpha() and not c.isascii() for c in (before, after))
            if not in_run and not (character.isupper() and before.islower()):
                letters.append(character.lower())
    sensible += max(sum(letter in alphabet for letter in letters) for alphabet in _ALPHABETS)
    return sensible >= 0.9 * total
