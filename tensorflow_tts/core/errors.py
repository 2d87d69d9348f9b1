"""The errors that users are meant to read."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(Exception):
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


class RunError(Exception):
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
