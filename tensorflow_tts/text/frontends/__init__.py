"""Front ends, which turn text into tokens."""

import pkgutil

from tensorflow_tts.text.frontends.base import Frontend
from tensorflow_tts.text.registry import FRONTENDS
from tensorflow_tts.text.settings import TextSettings

__all__ = ["Frontend", "make_frontend"]


def make_frontend(settings: TextSettings) -> Frontend:
    """Return the front end that the settings name."""
    settings = settings.resolved()
    return pkgutil.resolve_name(f"{__name__}.{FRONTENDS[settings.frontend]}")(settings)
