"""Writing one model's `infer` as a SavedModel or a TFLite file."""

import contextlib
import io
import re
import tempfile
from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import RunError, listing
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.store.export import SIGNATURE


def write_saved_model(source: KerasBackend, folder: Path) -> None:
    """Write a SavedModel that needs nothing but TensorFlow to load."""
    folder.mkdir(exist_ok=True)
    _save(source.function, tensorflow_path(folder))


def _save(function: Any, folder: str) -> None:
    module = tf.Module()
    # Only the variables that `infer` reads, which leaves out parts for training such as aligners.
    module.weights = list(function.variables)
    tf.saved_model.save(module, folder, signatures={SIGNATURE: function})


def write_tflite(source: KerasBackend, path: Path, quantize: str | None) -> None:
    """Write a TFLite file of built-in operations, or refuse and name the others."""
    # Converting from a SavedModel is the route that keeps the signature.
    with tempfile.TemporaryDirectory() as temporary:
        folder = tensorflow_path(Path(temporary), "Set the TEMP variable to another folder")
        _save(source.trace("tflite"), folder)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, signature_keys=[SIGNATURE])
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if quantize:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if quantize == "float16":
            converter.target_spec.supported_types = [tf.float16]
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                content = converter.convert()
        except Exception as error:  # The converter's own error class is not public.
            raise _refusal(source.info.name, str(error)) from error
    path.write_bytes(content)


def _refusal(name: str, report: str) -> RunError:
    operations = sorted(set(re.findall(r"'tf\.(\w+)' op is neither", report)))
    if operations:
        fault = f"it uses {listing(operations, 20)}, which TFLite does not have built in"
    else:
        fault = next((line for line in report.splitlines() if "error:" in line), report)[:300]
    return RunError(
        f"{name} cannot be converted to TFLite: {fault}. "
        "Use --format savedmodel, or write the model's `infer` with other operations."
    )
