"""Every variable of a run, by name: the networks' weights and their optimisers' state."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass

import keras

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.modeling.weights import named_weights, walk
from tensorflow_tts.optimizers.optimizer import make_optimizer
from tensorflow_tts.trainers.base import Part


@dataclass(frozen=True)
class Learner:
    """A part, its optimiser, and the weights that are not frozen."""

    part: Part
    optimizer: keras.Optimizer
    weights: list[keras.Variable]


class TrainingState:
    """Builds the optimisers. Call it in the strategy's scope.

    Attributes:
        learners: One for each part that has anything to learn.
        weights: The networks' weights.
        statistics: Those that the forward pass updates, such as batch-norm means.
        variables: All that a checkpoint holds.
    """

    def __init__(self, parts: Sequence[Part], freeze: Sequence[str]) -> None:
        self.learners: list[Learner] = []
        self.weights: dict[str, keras.Variable] = {}
        for part in parts:
            self.weights |= named_weights(part.network, f"{part.name}/")
        frozen = _frozen_names(list(self.weights), freeze)
        self.statistics = [
            weight
            for name, weight in self.weights.items()
            if not weight.trainable and name not in frozen
        ]
        self.variables = dict(self.weights)
        for part in parts:
            self._add_learner(part, frozen)
        if not self.learners:
            raise SettingsError("train.freeze matches every weight. Leave some to train.")

    def _add_learner(self, part: Part, frozen: set[str]) -> None:
        prefix = f"{part.name}/"
        trainable = {n: w for n, w in self.weights.items() if n.startswith(prefix) and w.trainable}
        # Frozen weights get state too, so that the pattern may change when the run resumes.
        optimizer, state = make_optimizer(part.optimizer, trainable)
        self.variables |= {f"optimizer/{prefix}{name}": slot for name, slot in state.items()}
        free = [weight for name, weight in trainable.items() if name not in frozen]
        if free:
            self.learners.append(Learner(part, optimizer, free))
        held = {id(self.weights[name]) for name in frozen}
        for _, layer in walk(part.network):
            weights = getattr(layer, "weights", None)
            # A wholly frozen batch norm also stops using the statistics of each batch.
            if weights and all(id(weight) in held for weight in weights):
                layer.trainable = False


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
