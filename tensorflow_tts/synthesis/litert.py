"""The back end that runs a TFLite file on LiteRT."""

import ctypes
import os
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.store.export import SIGNATURE
from tensorflow_tts.synthesis.backend import ModelInfo

# A sentence is too little work to share among more.
_MAX_THREADS = 4

_BACKENDS: "weakref.WeakSet[LiteRTBackend]" = weakref.WeakSet()


class LiteRTBackend:
    """One interpreter, which resizes itself for each input. Threads take turns with it."""

    def __init__(self, path: Path, info: ModelInfo) -> None:
        self.info, self._lock = info, threading.Lock()
        try:
            # Held as bytes, so that a new export can replace the file while the voice is in use.
            self._model = path.read_bytes()
            self._runner = self._new_runner()
        except (OSError, ValueError, RuntimeError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error).strip()
            raise StoredError(f"Cannot load {path}: {reason}. Copy it or export again.") from None
        _BACKENDS.add(self)
        found = set(self._runner.get_input_details()), set(self._runner.get_output_details())
        if found != (set(info.inputs), set(info.outputs)):
            raise StoredError(f"{path} is not the model that voice.json describes. Export again.")

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        with self._lock:
            if self._runner is None:
                self._runner = self._new_runner()
            return dict(self._runner(**inputs))

    def abandon_interpreter(self) -> None:
        """Give up an interpreter whose threads were lost in a fork. The next call makes another."""
        # It is never freed, because its destructor would wait for those threads.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._runner))
        self._runner = None

    def _new_runner(self) -> Any:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        threads = min(cores or 1, _MAX_THREADS)
        interpreter = Interpreter(model_content=self._model, num_threads=threads)
        interpreter.allocate_tensors()
        return interpreter.get_signature_runner(SIGNATURE)


def _abandon_interpreters() -> None:
    for backend in _BACKENDS:
        backend.abandon_interpreter()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_interpreters)
