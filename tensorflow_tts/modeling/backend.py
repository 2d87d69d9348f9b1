"""The back ends that run on TensorFlow: a Keras model, and a SavedModel export."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.layers.conv_ops import Purpose, tracing_for
from tensorflow_tts.modeling.base import EndToEndModel, Model
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.store.export import PART_ROLES, SIGNATURE, Tensor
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


class KerasBackend:
    """Runs a live model's `infer`. It is traced once, and sees later changes to the weights.

    An end-to-end model has two back ends: its encoder, and its `decoder` in a vocoder's role.

    Attributes:
        function: The traced graph, which is also what a SavedModel export holds.
        part: What an export calls it: `acoustic`, `vocoder`, `encoder` or `decoder`.
    """

    def __init__(self, model: Model, name: str | None = None, *, decoder: bool = False) -> None:
        self.model, self.part = model, str(model.role)
        self._infer, self._specs = model.infer, model.input_specs()
        if isinstance(model, EndToEndModel) and decoder:
            self.part, self._infer, self._specs = "decoder", model.decode, model.decoder_specs()
        elif isinstance(model, EndToEndModel):
            self.part, self._infer = "encoder", model.encode
        self.function = self.trace("inference")
        role = PART_ROLES[self.part]
        self.info = ModelInfo(
            name=name or model.architecture,
            role=role,
            features=model.spec.features,
            inputs=_describe(self._specs),
            outputs=_describe(self.function.structured_outputs),
            vocabulary=None if role == "vocoder" else model.spec,
            context_frames=model.context_frames if role == "vocoder" else None,
            controls={} if role == "vocoder" else dict(model.controls),
        )

    @classmethod
    def load(cls, folder: Path) -> list["KerasBackend"]:
        """Build the model that a model folder holds, and return its one or two back ends."""
        model = load_model(folder)
        halves = (False, True) if isinstance(model, EndToEndModel) else (False,)
        return [cls(model, str(folder), decoder=decoder) for decoder in halves]

    def trace(self, purpose: Purpose) -> Any:
        """Return a new graph of the model's `infer`, or of its half."""
        function = tf.function(lambda **inputs: self._infer(**inputs), autograph=False)
        with tracing_for(purpose):
            return function.get_concrete_function(**self._specs)

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return _run(self.function, inputs)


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
        return _run(self._function, inputs)


def _describe(tensors: dict[str, Any]) -> dict[str, Tensor]:
    return {name: Tensor(item.dtype.name, tuple(item.shape)) for name, item in tensors.items()}


def _run(function: Any, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    outputs = function(**{name: tf.constant(value) for name, value in inputs.items()})
    return {name: value.numpy() for name, value in outputs.items()}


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
