"""Keras optimisers whose state has the names of the weights that it belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import keras

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.optimizers.schedules import Schedule


@dataclass(frozen=True)
class OptimizerSettings:
    """An optimiser and its learning rate.

    Attributes:
        name: `adam` and `adamw` are the same, since weight decay is always decoupled.
        beta_1: Adam's first decay, or the momentum of SGD and RMSprop.
        beta_2: The decay of the squared gradient.
        weight_decay: Applied to kernels and tables, not to biases and norms.
        clip_norm: The largest global gradient norm; `null` for no clipping.
    """

    name: Literal["adamw", "adam", "sgd", "rmsprop"] = "adamw"
    learning_rate: float = 1e-3
    beta_1: float = 0.9
    beta_2: float = 0.98
    epsilon: float = 1e-7
    weight_decay: float = 0.0
    clip_norm: float | None = 1.0
    schedule: Schedule = Schedule()

    def __post_init__(self) -> None:
        require_positive(self, "learning_rate", "epsilon", "clip_norm")
        require_positive(self, "weight_decay", or_zero=True)
        require_fraction(self, "beta_1", "beta_2")


def make_optimizer(
    settings: OptimizerSettings, weights: Mapping[str, keras.Variable]
) -> tuple[keras.Optimizer, dict[str, keras.Variable]]:
    """Return an optimiser built for the weights, and its state by name."""
    names = {id(weight): name for name, weight in weights.items()}
    state = {}
    base, options = _choose(settings)

    class Named(base):  # type: ignore[valid-type, misc]
        def add_variable_from_reference(
            self, reference_variable: keras.Variable, name: Any = None, initializer: Any = "zeros"
        ) -> keras.Variable:
            slot = super().add_variable_from_reference(reference_variable, name, initializer)
            state[f"{name}/{names[id(reference_variable)]}"] = slot
            return slot

    optimizer = Named(settings.learning_rate, weight_decay=settings.weight_decay or None, **options)
    optimizer.exclude_from_weight_decay([w for w in weights.values() if len(w.shape) < 2])
    optimizer.build(list(weights.values()))
    return optimizer, {"iterations": optimizer.iterations, **state}


def _choose(settings: OptimizerSettings) -> tuple[Any, dict[str, float]]:
    first, second, epsilon = settings.beta_1, settings.beta_2, settings.epsilon
    if settings.name == "sgd":
        return keras.optimizers.SGD, {"momentum": first}
    if settings.name == "rmsprop":
        return keras.optimizers.RMSprop, {"momentum": first, "rho": second, "epsilon": epsilon}
    return keras.optimizers.Adam, {"beta_1": first, "beta_2": second, "epsilon": epsilon}
