"""Front ends, which turn text into tokens."""

import pkgutil

from tensorflow_tts.text.frontends.base import Frontend
from tensorflow_tts.text.registry import FRONTENDS
from tensorflow_tts.text.settings import TextSettings

__all__ = ["Frontend", "frontend_class", "make_frontend"]


def frontend_class(settings: TextSettings) -> type[Frontend]:
    """Import the class of the front end that the settings name."""
    return pkgutil.resolve_name(f"{__name__}.{FRONTENDS[settings.resolved().frontend]}")


def make_frontend(settings: TextSettings) -> Frontend:
    """Return the front end that the settings name."""
    return frontend_class(settings)(settings.resolved())
