"""The back end that runs a SavedModel export."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.modeling.backend import run_function
from tensorflow_tts.store.export import SIGNATURE
from tensorflow_tts.synthesis.backend import ModelInfo

# Operations that TensorFlow marks as having effects, but that reach nothing outside the graph.
_HARMLESS = (
    "Assert",
    "AssignVariableOp",
    "DisableCopyOnRead",
    "If",
    "ReadVariableOp",
    "ResourceGather",
    "RestoreV2",
    "StatefulPartitionedCall",
    "VarHandleOp",
    "VarIsInitializedOp",
    "While",
)


class SavedModelBackend:
    """Runs one SavedModel of an export."""

    def __init__(self, folder: Path, info: ModelInfo) -> None:
        self.info = info
        try:
            _refuse_effects(folder)
            # The signature holds its variables only weakly.
            self._loaded = tf.saved_model.load(tensorflow_path(folder))
            self._function = self._loaded.signatures[SIGNATURE]
        except (OSError, DecodeError, LookupError, ValueError, RuntimeError, tf.errors.OpError):
            raise StoredError(
                f"{folder} is not a complete SavedModel. Copy it again, or export again."
            ) from None

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return run_function(self._function, inputs)


def _refuse_effects(folder: Path) -> None:
    """Refuse a graph that could write files or call Python, which none of our exports does."""
    saved = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    used = set()
    for graph in (meta.graph_def for meta in saved.meta_graphs):
        used |= {node.op for node in graph.node}
        for function in graph.library.function:
            # Every SavedModel has this function to write its own variables. Loading skips it.
            if not function.signature.name.startswith("__inference__traced_save_"):
                used |= {node.op for node in function.node_def}
    effects = sorted(
        name
        for name in used.difference(_HARMLESS)
        if "PyFunc" in name or getattr(op_def_registry.get(name), "is_stateful", False)
    )
    if effects:
        raise StoredError(
            f"{folder} uses {listing(effects)}, which can act outside the model, so it was not "
            "loaded. Export it again from its model folder."
        )
