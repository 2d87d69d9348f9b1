"""The back ends that run on TensorFlow: a Keras model, and a SavedModel export."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.startup import collector_paused
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.layers.purpose import CONVERSIONS, Purpose, tracing_for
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


@dataclass(frozen=True)
class ModelFunction:
    """A function of a model that runs as one graph.

    Attributes:
        name: What an export calls it: `acoustic`, `vocoder`, `encoder` or `decoder`.
        infer: The function.
        specs: Its arguments.
        context_frames: For a part that makes audio, as in `Vocoder`.
        tolerances: As in `Model`.
        autoregressive: As in `Model`.
    """

    name: str
    infer: Callable[..., dict[str, tf.Tensor]]
    specs: dict[str, tf.TensorSpec]
    context_frames: int | None = None
    tolerances: Mapping[str, float] = field(default_factory=dict)
    autoregressive: bool = False

    @classmethod
    def all_of(cls, model: Model) -> list["ModelFunction"]:
        """Return a model's `infer`, or the two halves of an end-to-end model."""
        shared = model.tolerances, model.autoregressive
        if isinstance(model, EndToEndModel):
            return [
                cls("encoder", model.encode, model.input_specs(), None, *shared),
                cls("decoder", model.decode, model.decoder_specs(), model.context_frames, *shared),
            ]
        context = model.context_frames if model.role == "vocoder" else None
        return [cls(model.role, model.infer, model.input_specs(), context, *shared)]

    def trace(self, purpose: Purpose) -> Any:
        """Return a new graph."""
        function = tf.function(lambda **inputs: self.infer(**inputs), autograph=False)
        with tracing_for(purpose), collector_paused():
            return function.get_concrete_function(**self.specs)

    def run_eagerly(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Compute the outputs with no graph, which for a few calls is quicker than tracing."""
        with tracing_for("inference"):
            return _run(self.infer, inputs)


class KerasBackend:
    """Runs a live model's `infer`. It is traced once, and sees later changes to the weights.

    An end-to-end model has two back ends: its encoder, and its `decoder` in a vocoder's role.

    Args:
        model: The model.
        name: What messages call it.
        part: One of its parts, by default the first.
        purpose: What the graph is traced for. A graph for a converter would be slow in
            TensorFlow, so then the model runs eagerly.

    Attributes:
        definition: The part.
        part: Its name.
        trace: Returns the graph for a purpose. Each is traced only once.
    """

    def __init__(
        self,
        model: Model,
        name: str | None = None,
        *,
        part: ModelFunction | None = None,
        purpose: Purpose = "synthesis",
    ) -> None:
        self.definition, self._purpose = part or ModelFunction.all_of(model)[0], purpose
        self.model, self.part = model, self.definition.name
        self.trace = cache(self.definition.trace)
        role = PART_ROLES[self.part]
        self.info = ModelInfo(
            name=name or model.architecture,
            role=role,
            features=model.spec.features,
            inputs=describe_tensors(self.definition.specs),
            outputs=describe_tensors(self.trace(purpose).structured_outputs),
            vocabulary=None if role == "vocoder" else model.spec,
            context_frames=self.definition.context_frames,
            controls={} if role == "vocoder" else dict(model.controls),
        )

    @classmethod
    def load(cls, folder: Path, purpose: Purpose = "synthesis") -> list["KerasBackend"]:
        """Build the model that a model folder holds, and return its one or two back ends."""
        model = load_model(folder)
        return [
            cls(model, str(folder), part=part, purpose=purpose)
            for part in ModelFunction.all_of(model)
        ]

    @property
    def function(self) -> Any:
        """The graph for TensorFlow itself."""
        return self.trace("synthesis" if self._purpose == "synthesis" else "inference")

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        # A decoder that loops over its frames is the exception: eagerly it is slower than a trace.
        if self._purpose in CONVERSIONS and not self.definition.autoregressive:
            return self.definition.run_eagerly(**inputs)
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


def describe_tensors(tensors: dict[str, Any]) -> dict[str, Tensor]:
    """Return the type and shape of each tensor or spec."""
    return {name: Tensor(item.dtype.name, tuple(item.shape)) for name, item in tensors.items()}


def _run(function: Any, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    outputs = function(**{name: tf.constant(value) for name, value in inputs.items()})
    return {name: np.array(value) for name, value in outputs.items()}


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
