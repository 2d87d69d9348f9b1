"""The TFLite format: a file for each graph, with one signature that takes any length."""

import contextlib
import io
import re
import tempfile
from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import RunError, listing
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.export.graphs import load_graphs, write_graphs
from tensorflow_tts.export.results import Written
from tensorflow_tts.export.saved_model import save_signatures
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.store.export import SIGNATURE
from tensorflow_tts.store.model import StoredModel


def write(sources: list[StoredModel], folder: Path, quantize: str | None = None) -> Written:
    """Write TFLite files of built-in operations."""
    graphs = load_graphs(sources, "tflite")
    return write_graphs(
        sources, graphs, folder, runtime="tflite", write=write_tflite, quantize=quantize
    )


def write_tflite(source: KerasBackend, path: Path, quantize: str | None) -> None:
    """Write one graph."""
    path.write_bytes(convert({SIGNATURE: source.trace("tflite")}, source.info.name, quantize))


def convert(signatures: dict[str, Any], name: str, quantize: str | None) -> bytes:
    """Convert traced functions to built-in operations, or refuse and name the others."""
    # Converting from a SavedModel is the route that keeps the signature.
    with tempfile.TemporaryDirectory() as temporary:
        folder = tensorflow_path(Path(temporary), "Set the TEMP variable to another folder")
        save_signatures(signatures, folder)
        converter = tf.lite.TFLiteConverter.from_saved_model(
            folder, signature_keys=list(signatures)
        )
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if quantize:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if quantize == "float16":
            converter.target_spec.supported_types = [tf.float16]
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                return bytes(converter.convert())
        except Exception as error:  # The converter's own error class is not public.
            raise _refusal(name, str(error)) from error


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
