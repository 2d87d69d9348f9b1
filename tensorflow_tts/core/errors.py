"""The errors that users are meant to read."""

import difflib
import re
from collections.abc import Iterable, Sequence

# Control codes, the marks that reorder a line, and the stand-ins for undecodable bytes.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Spell out the characters that a terminal would obey. Tabs and line breaks stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


class _Readable(Exception):
    def __str__(self) -> str:
        # Messages quote names from the user's files, and a traceback prints them too.
        return escape_controls(super().__str__())


class InputError(_Readable):
    """A fault that the user can mend. The message says where, what, and what to do."""


class SettingsError(InputError):
    """A setting is unknown, has the wrong type, or contradicts another."""


class StoredError(InputError):
    """A dump, run, model or export is missing, damaged, in use or too new."""


class CorpusError(InputError):
    """A corpus cannot be used as a whole."""


class TextError(InputError):
    """Text cannot be turned into tokens."""


class VoiceError(InputError):
    """A voice cannot do what was asked of it."""


class RunError(_Readable):
    """Work on valid input failed, as when training diverges. The message gives advice."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that names the nearest known name, or else lists them."""
    names = sorted(known)
    nearest = names if len(names) == 1 else difflib.get_close_matches(name, names, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {listing(names, 30)}."


def listing(items: Sequence[object], limit: int = 5) -> str:
    """Join the first few items and count the rest."""
    shown = ", ".join(str(item) for item in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit} more"
