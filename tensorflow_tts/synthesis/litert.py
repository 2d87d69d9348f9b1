"""The back end that runs a TFLite file on LiteRT."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tensorflow_tts.store.export import SIGNATURE
from tensorflow_tts.synthesis.backend import ModelInfo
from tensorflow_tts.synthesis.sessions import Session


class LiteRTFile:
    """One interpreter, with which threads take turns.

    Args:
        path: The TFLite file.
        signatures: The names of each signature, and what describes its `inputs` and `outputs`.
    """

    def __init__(self, path: Path, signatures: Mapping[str, Any]) -> None:
        self._session, self._lock = Session(path, _load_runners), threading.Lock()
        runners = self._session.get()
        self._session.require_names(runners, signatures)
        for name, described in signatures.items():
            self._session.require_names(runners[name].get_input_details(), described.inputs)
            self._session.require_names(runners[name].get_output_details(), described.outputs)

    def run(self, signature: str, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return a signature's outputs. One with free lengths resizes itself."""
        with self._lock:
            return dict(self._session.get()[signature](**inputs))


class LiteRTBackend:
    """Runs a graph that takes any length."""

    def __init__(self, path: Path, info: ModelInfo) -> None:
        self.info, self._file = info, LiteRTFile(path, {SIGNATURE: info})

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return self._file.run(SIGNATURE, inputs)


def _load_runners(content: bytes, threads: int) -> dict[str, Any]:
    interpreter = Interpreter(model_content=content, num_threads=threads)
    interpreter.allocate_tensors()
    names = interpreter.get_signature_list()
    return {name: interpreter.get_signature_runner(name) for name in names}
