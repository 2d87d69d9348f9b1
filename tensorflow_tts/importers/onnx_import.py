"""Importing an ONNX voice: choosing the reader that knows the file."""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.importers.onnx_file import OnnxGraph, read_onnx

if TYPE_CHECKING:
    from tensorflow_tts.modeling.base import Model

# A reader takes the graph, `--config` and `--voices`. It returns a model that it has compared
# with the file, and the source of that model's feature settings, as a phrase for the user.
Reader = Callable[[OnnxGraph, Path | None, Path | None], tuple["Model", str]]

# Each reader, by the inputs that its files have. Only the chosen one is imported.
READERS = {
    "piper:read_piper": {"input", "input_lengths", "scales"},
    "kokoro:read_kokoro": {"input_ids", "style", "speed"},
}


def import_onnx(path: Path, config: Path | None, voices: Path | None) -> tuple["Model", str]:
    """Return the model that an ONNX file holds, and the source of its feature settings."""
    graph = read_onnx(path)
    for name, inputs in READERS.items():
        if inputs <= set(graph.inputs):
            reader: Reader = pkgutil.resolve_name(f"{__package__}.{name}")
            return reader(graph, config, voices)
    raise StoredError(
        f"{path} has the inputs {listing(graph.inputs) or 'none'}, which are not those of a Piper "
        "voice or of Kokoro. Only those can be imported from ONNX."
    )
