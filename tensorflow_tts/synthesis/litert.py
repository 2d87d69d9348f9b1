"""The back end that runs a TFLite file on LiteRT."""

import os
import threading
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.synthesis.backend import SIGNATURE, ModelInfo

# A sentence is too little work to share among more.
_MAX_THREADS = 4


class LiteRTBackend:
    """One interpreter, which resizes itself for each input. Threads take turns with it."""

    def __init__(self, path: Path, info: ModelInfo) -> None:
        self.info, self._lock = info, threading.Lock()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        try:
            # Given as bytes, the file can be replaced by a new export while the voice is in use.
            interpreter = Interpreter(
                model_content=path.read_bytes(), num_threads=min(cores or 1, _MAX_THREADS)
            )
            interpreter.allocate_tensors()
            self._runner = interpreter.get_signature_runner(SIGNATURE)
        except (OSError, ValueError, RuntimeError) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error).strip()
            raise StoredError(f"Cannot load {path}: {reason}. Copy it or export again.") from None
        found = set(self._runner.get_input_details()), set(self._runner.get_output_details())
        if found != (set(info.inputs), set(info.outputs)):
            raise StoredError(f"{path} is not the model that voice.json describes. Export again.")

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        with self._lock:
            return dict(self._runner(**inputs))
