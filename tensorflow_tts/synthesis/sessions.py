"""What the back ends on LiteRT and ONNX Runtime share: a session that outlives a fork."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tensorflow_tts.core.cores import usable_cores
from tensorflow_tts.core.errors import StoredError

# A sentence is too little work to share among more.
_MAX_THREADS = 4

_SESSIONS: "weakref.WeakSet[Session]" = weakref.WeakSet()


class Session:
    """A model file, as a runtime has loaded it. A forked process loads it again.

    Args:
        path: It is read at once, so that a new export can replace it while the voice is in use.
        load: Returns the runtime's object, given the file's content and a number of threads.
    """

    def __init__(self, path: Path, load: Callable[[bytes, int], Any]) -> None:
        self._path, self._load, self._lock = path, load, threading.Lock()
        self._loaded: Any = None
        try:
            self._content = path.read_bytes()
            self.get()
        except Exception as error:  # ONNX Runtime's errors have no other common class.
            reason = error.strerror if isinstance(error, OSError) else str(error).strip()
            raise StoredError(f"Cannot load {path}: {reason}. Copy it or export again.") from None
        _SESSIONS.add(self)

    def get(self) -> Any:
        """Return the runtime's object."""
        with self._lock:
            if self._loaded is None:
                self._loaded = self._load(self._content, min(usable_cores(), _MAX_THREADS))
            return self._loaded

    def require_names(self, found: Iterable[str], described: Iterable[str]) -> None:
        """Refuse a file whose signatures, inputs or outputs are not those of `voice.json`."""
        if set(found) != set(described):
            raise StoredError(
                f"{self._path} is not the model that voice.json describes. Export again."
            )

    def abandon(self) -> None:
        """Give up an object whose threads were lost in a fork."""
        # It is never freed, because its destructor would wait for those threads.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._loaded))
        self._loaded = None


def _abandon_sessions() -> None:
    for session in _SESSIONS:
        session.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)
