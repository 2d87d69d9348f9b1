"""Keras optimisers whose state has the names of the weights that it belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.optimizers.schedules import Schedule

# RAdam adapts once its average of squared gradients spans more steps than this.
_TRUSTED_LENGTH = 5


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

    name: Literal["adamw", "adam", "radam", "sgd", "rmsprop"] = "adamw"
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


class RAdam(FusedAdam):
    """Rectified Adam (arXiv 1908.03265): plain momentum until the variance can be trusted."""

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: Any) -> None:
        # In float32, the first steps' difference of two large numbers would be far off.
        count = tf.cast(self.iterations.value, tf.float64) + 1
        decayed, limit = tf.constant(self.beta_2, tf.float64) ** count, 2 / (1 - self.beta_2) - 1
        length = limit - 2 * count * decayed / (1 - decayed)
        trusted = length > _TRUSTED_LENGTH
        ratio = (length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length)
        adaptive = tf.where(trusted, tf.sqrt(tf.abs(ratio)), 0.0)
        plain = tf.cast(~trusted, tf.float64) / (1 - tf.constant(self.beta_1, tf.float64) ** count)
        rate = tf.convert_to_tensor(learning_rate)
        super().update_step(gradient, variable, rate * tf.cast(adaptive, tf.float32))
        momentum = self._momentums[self._get_variable_index(variable)].value
        variable.assign_sub(rate * tf.cast(plain, tf.float32) * momentum)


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
    return RAdam if settings.name == "radam" else FusedAdam, {
        "beta_1": first,
        "beta_2": second,
        "epsilon": epsilon,
    }
