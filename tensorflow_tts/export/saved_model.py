"""The SavedModel format: a folder for each graph."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.export.graphs import load_graphs, write_graphs
from tensorflow_tts.export.results import Written
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.store.export import SIGNATURE
from tensorflow_tts.store.model import StoredModel


def write(sources: list[StoredModel], folder: Path) -> Written:
    """Write SavedModels that need nothing but TensorFlow to load."""
    graphs = load_graphs(sources, "inference")
    return write_graphs(sources, graphs, folder, runtime="savedmodel", write=write_saved_model)


def write_saved_model(source: KerasBackend, folder: Path, quantize: str | None = None) -> None:
    """Write one graph."""
    folder.mkdir(exist_ok=True)
    save_signatures({SIGNATURE: source.function}, tensorflow_path(folder))


def save_signatures(signatures: dict[str, Any], folder: str) -> None:
    """Save traced functions under their names."""
    module = tf.Module()
    # Only the variables that they read, which leaves out parts for training such as aligners.
    read = {id(each): each for function in signatures.values() for each in function.variables}
    module.weights = list(read.values())
    tf.saved_model.save(module, folder, signatures=signatures)
