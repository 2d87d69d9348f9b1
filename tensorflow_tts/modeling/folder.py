"""Saving a Keras model as a model folder, and building it again."""

from pathlib import Path

from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.layers.base import blank_weights
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.modeling.weights import assign_weights, named_weights, read_weights
from tensorflow_tts.store.model import WEIGHTS, StoredModel


def save_model(model: Model, folder: Path) -> None:
    """Write a model folder."""
    stored = StoredModel(
        **vars(model.interface()),
        path=folder,
        architecture=model.architecture,
        section=to_dict(model.settings),
        spec=model.spec,
    )
    stored.write(read_weights(named_weights(model)))


def load_model(folder: Path) -> Model:
    """Build the model that a model folder holds."""
    stored = StoredModel.open(folder)
    with blank_weights():
        model: Model = stored.model_class(stored.settings, stored.spec)
    assign_weights(named_weights(model), stored.weights(), str(folder / WEIGHTS))
    return model
