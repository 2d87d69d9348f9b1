"""The back end that runs a Keras model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.startup import collector_paused
from tensorflow_tts.layers.purpose import CONVERSIONS, Purpose, tracing_for
from tensorflow_tts.modeling.base import EndToEndModel, Model
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.store.export import PART_ROLES, Tensor
from tensorflow_tts.synthesis.backend import ModelInfo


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
            return run_function(self.infer, inputs)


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
        return run_function(self.function, inputs)


def describe_tensors(tensors: dict[str, Any]) -> dict[str, Tensor]:
    """Return the type and shape of each tensor or spec."""
    return {name: Tensor(item.dtype.name, tuple(item.shape)) for name, item in tensors.items()}


def run_function(function: Any, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Call a TensorFlow function with arrays, and return arrays."""
    outputs = function(**{name: tf.constant(value) for name, value in inputs.items()})
    return {name: np.array(value) for name, value in outputs.items()}
