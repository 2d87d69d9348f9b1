"""Every variable of a run, by name: the networks' weights, frozen or not, and optimiser state."""

import fnmatch
from collections.abc import Sequence

import keras

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.settings import require
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.modeling.weights import named_weights, walk
from tensorflow_tts.optimizers.optimizer import Optimizer
from tensorflow_tts.trainers.base import Part

# In `train.freeze`: all that speakers share, and the part of that which reads the text.
SHARED, TEXT = "shared", "text"


class TrainingVariables:
    """Builds an optimiser for each part. Call it in the strategy's scope.

    Args:
        fine_tuning: Spares the tables from weight decay, which would erase what the base learned
            of the speakers and symbols that the dump lacks.

    Attributes:
        weights: The networks' weights.
        trainable: The weights that learn, for each part that has any.
        statistics: The weights that the forward pass updates, such as batch-norm means.
        checkpointed: All that a checkpoint holds.
    """

    def __init__(self, parts: Sequence[Part], freeze: Sequence[str], *, fine_tuning: bool) -> None:
        self.parts = {part.name: part for part in parts}
        owned = {part.name: named_weights(part.network, f"{part.name}/") for part in parts}
        self.weights = {name: weight for each in owned.values() for name, weight in each.items()}
        frozen = _frozen_names(list(self.weights), expand_freeze(parts[0].network, freeze))
        self.statistics = [
            weight
            for name, weight in self.weights.items()
            if not weight.trainable and name not in frozen
        ]
        self.checkpointed = dict(self.weights)
        self.optimizers: dict[str, Optimizer] = {}
        self.trainable: dict[str, dict[str, keras.Variable]] = {}
        held = {id(self.weights[name]) for name in frozen}
        for part in parts:
            weights = {name: each for name, each in owned[part.name].items() if each.trainable}
            layers = dict(walk(part.network, f"{part.name}/"))
            tables = {f"{name}/rows" for name, layer in layers.items() if isinstance(layer, Table)}
            # Frozen weights get state too, so that the pattern may change when the run resumes.
            optimizer = Optimizer(part.optimizer, weights, undecayed=tables if fine_tuning else ())
            self.optimizers[part.name] = optimizer
            for name, variable in optimizer.state.items():
                self.checkpointed[f"optimizer/{part.name}/{name}"] = variable
            if free := {name: each for name, each in weights.items() if name not in frozen}:
                self.trainable[part.name] = free
            for layer in layers.values():
                # A wholly frozen batch norm also stops using the statistics of each batch.
                if getattr(layer, "weights", None) and held.issuperset(map(id, layer.weights)):
                    layer.trainable = False
        require(bool(self.trainable), "train.freeze matches every weight. Leave some to train.")


def expand_freeze(model: Model, freeze: Sequence[str]) -> list[str]:
    """Spell out `SHARED` and `TEXT`. Both leave out the aligner and the speakers' own rows."""
    patterns = [pattern for pattern in freeze if pattern not in (SHARED, TEXT)]
    layers = dict(walk(model))
    if SHARED in freeze:
        own = [n for n, it in layers.items() if isinstance(it, Table) and it.index == "speakers"]
        require(
            bool(own),
            f"train.freeze has {SHARED!r}, but this model has no weights for each speaker, so "
            "nothing would learn. Leave it out.",
        )
        within: tuple[str, ...] = ("",)
    elif TEXT in freeze:
        own = [name for name, layer in layers.items() if isinstance(layer, SpeakerTerm)]
        require(
            bool(model.text_layers) and set(model.text_layers) <= set(layers),
            f"train.freeze has {TEXT!r}, but {model.architecture} does not declare which of "
            "its layers read text. Name the layers, or list them in the model's `text_layers`.",
        )
        within = tuple(f"{name}/" for name in model.text_layers)
    else:
        return patterns
    free = tuple(f"{name}/" for name in (*own, "aligner"))
    names = named_weights(model)
    return patterns + [
        name for name in names if name.startswith(within) and not name.startswith(free)
    ]


def _frozen_names(names: list[str], patterns: Sequence[str]) -> set[str]:
    frozen: set[str] = set()
    for pattern in patterns:
        forms = [f"{before}{pattern}{after}" for before in ("", "model/") for after in ("", "/*")]
        matched = {name for name in names if any(fnmatch.fnmatchcase(name, f) for f in forms)}
        if not matched:
            tops = dict.fromkeys(name.removeprefix("model/").split("/")[0] for name in names)
            raise SettingsError(
                f"train.freeze has {pattern!r}, which matches no weight. "
                f"The names begin with: {listing(list(tops), 30)}."
            )
        frozen |= matched
    return frozen
