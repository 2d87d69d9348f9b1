"""Front ends, which turn text into tokens."""

from importlib import import_module

from tensorflow_tts.text.frontends.base import Frontend
from tensorflow_tts.text.settings import TextSettings

__all__ = ["Frontend", "make_frontend"]


def make_frontend(settings: TextSettings) -> Frontend:
    """Return the front end that the settings name."""
    settings = settings.resolved()
    # Only the chosen one is imported, since `say` must start quickly.
    module = import_module(f"{__name__}.{settings.frontend.partition('-')[0]}")
    if settings.frontend.startswith("legacy-"):
        return module.legacy_frontend(settings)
    return getattr(module, f"{settings.frontend.capitalize()}Frontend")(settings)
