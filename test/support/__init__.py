"""Helpers that several test modules share."""

import importlib
import sys
from types import ModuleType


class _Moved(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        new = self.__name__.replace(".models.", ".modeling.")
        return getattr(importlib.import_module(new), name)


# `test/stored` is never edited, and its script imports these modules under their first names.
for _name in ("tensorflow_tts.models.base", "tensorflow_tts.models.folder"):
    sys.modules[_name] = _Moved(_name)
