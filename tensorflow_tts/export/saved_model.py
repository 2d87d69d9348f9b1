"""The SavedModel format: a folder for each graph, and a version folder for TensorFlow Serving."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.export.checking import LENGTHS, check_voice, draw_inputs
from tensorflow_tts.export.graphs import announced, load_graphs, report, write_graphs
from tensorflow_tts.export.joining import join
from tensorflow_tts.export.results import ExportedModel, Written
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.saved_model_backend import SavedModelBackend
from tensorflow_tts.store.export import SIGNATURE
from tensorflow_tts.store.model import StoredModel

# TensorFlow Serving loads the folder with the highest number, and passes over all other names.
VERSION = "1"


def write(sources: list[StoredModel], folder: Path) -> Written:
    """Write SavedModels that need nothing but TensorFlow to load."""
    graphs = load_graphs(sources, "inference")
    written = write_graphs(sources, graphs, folder, runtime="savedmodel", write=write_saved_model)
    with announced("the version folder"):
        version = _write_version(graphs, folder / VERSION)
    return Written(replace(written.manifest, other_files=(VERSION,)), written.models, version)


def _write_version(graphs: list[KerasBackend], folder: Path) -> ExportedModel:
    """Write all of the graphs as one signature."""
    first, last = graphs[0], graphs[-1]
    parts = [replace(graph.definition, infer=graph.function) for graph in graphs]
    whole = parts[0] if first is last else join(parts[0], parts[1], first.info.features)
    function = first.function if first is last else whole.trace("inference")
    folder.mkdir()
    save_signatures({SIGNATURE: function}, tensorflow_path(folder))

    loaded, random = SavedModelBackend(folder, first.info), np.random.default_rng(0)
    drawn = (draw_inputs(first, length, random) for length in LENGTHS)
    probes = [
        {name: np.array([values[name]], spec.dtype.name) for name, spec in whole.specs.items()}
        for values in drawn
    ]
    main, features = last.info.main_output, last.info.features
    check = check_voice(
        first.info.name,
        lambda inputs: whole.run_eagerly(**inputs)[main],
        lambda inputs: loaded(**inputs)[main],
        probes,
        features.sample_rate if main == "audio" else features.bands / features.frame_seconds,
    )
    return report(folder, check)


def write_saved_model(source: KerasBackend, folder: Path, quantize: str | None = None) -> None:
    """Write one graph."""
    folder.mkdir(exist_ok=True)
    save_signatures({SIGNATURE: source.trace("inference")}, tensorflow_path(folder))


def save_signatures(signatures: dict[str, Any], folder: str) -> None:
    """Save traced functions under their names."""
    module = tf.Module()
    # Only the variables that they read, which leaves out parts for training such as aligners.
    read = {id(each): each for function in signatures.values() for each in function.variables}
    module.weights = list(read.values())
    tf.saved_model.save(module, folder, signatures=signatures)
