"""Model folders: `config.yaml` and `model.safetensors`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import write_bytes
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.modeling.base import DataSpec, Model
from tensorflow_tts.modeling.weights import assign_weights, named_weights, read_weights
from tensorflow_tts.store.metadata import MODEL_FORMAT, read_metadata, write_metadata

CONFIG = "config.yaml"
WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class StoredModel:
    """The content of a model folder, before any network is built."""

    path: Path
    architecture: str
    settings: Any
    spec: DataSpec

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        """Read and check `config.yaml`."""
        where = str(folder / CONFIG)
        data = read_metadata(folder / CONFIG, "model", MODEL_FORMAT)
        architecture, section = str(data.pop("architecture", None)), data.pop("model", None)
        settings_class = find_architecture(architecture, where).model_class().settings_class
        settings = from_dict(settings_class, section, where, "model")
        return cls(folder, architecture, settings, from_dict(DataSpec, data, where))

    def weights(self) -> dict[str, np.ndarray]:
        """Read the weights by name."""
        try:
            return safetensors.numpy.load_file(self.path / WEIGHTS)
        except (OSError, safetensors.SafetensorError) as error:
            raise StoredError(
                f"Cannot read {self.path / WEIGHTS}: {error}. Copy the model folder again."
            ) from None


def save_model(model: Model, folder: Path) -> None:
    """Write a model folder, replacing each of its two files atomically."""
    weights = safetensors.numpy.save(read_weights(named_weights(model)))
    write_bytes(folder / WEIGHTS, weights, durable=True)
    config = {"architecture": model.architecture, "model": to_dict(model.settings)}
    write_metadata(folder / CONFIG, "model", MODEL_FORMAT, config | to_dict(model.spec))


def load_model(folder: Path) -> Model:
    """Build the model that a model folder holds."""
    stored = StoredModel.open(folder)
    model_class = find_architecture(stored.architecture, str(folder)).model_class()
    model: Model = model_class(stored.settings, stored.spec)
    assign_weights(named_weights(model), stored.weights(), str(folder / WEIGHTS))
    return model
