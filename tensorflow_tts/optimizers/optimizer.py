"""Keras optimisers whose state has the names of the weights that it belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import keras
import tensorflow as tf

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


class FusedAdam(keras.optimizers.Adam):
    """Keras's Adam on TensorFlow's fused kernel.

    Keras spends some forty ops on each weight, which is half of the time taken to trace a step.
    """

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        count = tf.cast(self.iterations.value, tf.float32) + 1
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=tf.pow(self.beta_1, count),
            beta2_power=tf.pow(self.beta_2, count),
            lr=tf.convert_to_tensor(learning_rate),
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


def make_optimizer(
    settings: OptimizerSettings, weights: Mapping[str, keras.Variable]
) -> tuple[keras.Optimizer, dict[str, keras.Variable]]:
    """Return an optimiser for gradients that are summed over replicas, and its state by name."""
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

        def _all_reduce_sum_gradients(self, pairs: Any) -> Any:
            # The step has summed them already, to clip them and to check that they are finite.
            return pairs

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
    return FusedAdam, {"beta_1": first, "beta_2": second, "epsilon": epsilon}
