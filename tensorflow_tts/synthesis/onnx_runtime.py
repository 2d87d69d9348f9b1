"""The back end that runs an ONNX file on ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.core.libraries import import_for
from tensorflow_tts.synthesis.backend import ModelInfo
from tensorflow_tts.synthesis.sessions import Session

_FATAL_ONLY = 4


class OnnxBackend:
    """One session on the CPU, which several threads can run at once."""

    def __init__(self, path: Path, info: ModelInfo) -> None:
        import_for(f"Running {path}", "onnxruntime", '"tensorflow-tts[onnx]"')
        self.info, self._session = info, Session(path, load_session)
        loaded = self._session.get()
        self._session.require_names((each.name for each in loaded.get_inputs()), info.inputs)
        self._session.require_names((each.name for each in loaded.get_outputs()), info.outputs)

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return run_session(self._session.get(), list(self.info.outputs), inputs)


def run_session(
    session: Any, names: list[str], inputs: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Return the named outputs, or raise `RuntimeError` as LiteRT does."""
    try:
        return dict(zip(names, session.run(names, inputs), strict=True))
    except Exception as error:  # Its errors have no other common class.
        raise RuntimeError(str(error)) from error


def load_session(content: bytes, threads: int) -> Any:
    """Return an `InferenceSession` that prints nothing, since it also raises every error."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, _FATAL_ONLY
    # A voice has two sessions, and the idle one's threads would take the cores of the other.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
