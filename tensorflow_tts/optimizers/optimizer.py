"""Optimisers on TensorFlow's fused kernels.

Keras's own spend some forty ops on each weight, which is half of the time taken to trace a step.
"""

import functools
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.optimizers.muon import is_matrix, orthogonalize
from tensorflow_tts.optimizers.schedules import Schedule

# RAdam adapts once its average of squared gradients spans more steps than this.
_TRUSTED_LENGTH = 5


@dataclass(frozen=True)
class OptimizerSettings:
    """An optimiser and its learning rate.

    Attributes:
        name: `adam` and `adamw` are the same, since weight decay is always decoupled. `muon` is
            Muon for the large kernels, and Adam for all other weights.
        beta_1: Adam's first decay, or the momentum of SGD and RMSprop.
        beta_2: The decay of the squared gradient.
        weight_decay: Applied to kernels and tables, not to biases and norms. Fine-tuning also
            leaves out the tables of symbols and speakers.
        clip_norm: The largest global gradient norm; `null` for no clipping.
    """

    name: Literal["adamw", "adam", "radam", "muon", "sgd", "rmsprop"] = "adamw"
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

    def rate_at(self, step: int, length: float) -> float:
        """Return the learning rate at a step of a run that plans `length` steps."""
        return self.learning_rate * self.schedule.at(step, length)

    def clip_factor(self, norm: tf.Tensor) -> tf.Tensor | float:
        """Return the factor that clips gradients of this global norm."""
        return 1.0 if self.clip_norm is None else self.clip_norm / tf.maximum(norm, self.clip_norm)


class Optimizer:
    """Adam, SGD or RMSprop with the updates of Keras's optimisers, or RAdam or Muon.

    Args:
        undecayed: The names of further weights that take no weight decay.

    Attributes:
        state: The variables to checkpoint: `iterations`, and `<slot>/<name of its weight>`.
    """

    def __init__(
        self,
        settings: OptimizerSettings,
        weights: Mapping[str, keras.Variable],
        undecayed: Container[str] = (),
    ) -> None:
        self.settings, self._weights, self._undecayed = settings, weights, undecayed
        self.iterations = tf.Variable(0, dtype=tf.int64, trainable=False)
        slots = ("momentum",) if settings.name == "sgd" else ("momentum", "velocity")
        self._matrices = {
            name
            for name, weight in weights.items()
            if settings.name == "muon" and is_matrix(name, weight.shape)
        }
        # Variables share a tensor until they change, so state that never trains takes little room.
        zeros = functools.cache(tf.zeros)
        self._slots = {
            f"{slot}/{name}": tf.Variable(zeros(tuple(weight.shape)), trainable=False)
            for slot in slots
            for name, weight in weights.items()
            if slot == "momentum" or name not in self._matrices
        }
        # Without momentum these two overwrite that slot at each step, so it is not stored.
        unused = (
            ("momentum/",) if settings.name in ("sgd", "rmsprop") and not settings.beta_1 else ()
        )
        stored = {name: slot for name, slot in self._slots.items() if not name.startswith(unused)}
        self.state = {"iterations": self.iterations, **stored}

    def allocate(self, names: Container[str]) -> None:
        """Give the state of these weights its memory now, and not at their first update."""
        for key, slot in self._slots.items():
            if key.partition("/")[2] in names:
                slot.assign(slot * 1)

    def apply(self, gradients: Mapping[str, tf.Tensor], rate: tf.Tensor | float) -> None:
        """Update the named weights. Each replica calls this, with gradients summed over all."""
        settings, ops = self.settings, tf.raw_ops
        ops.AssignAddVariableOp(resource=self.iterations.handle, value=tf.constant(1, tf.int64))
        constants = tf.constant([settings.beta_1, settings.beta_2, settings.epsilon], tf.float32)
        beta_1, beta_2, epsilon = tf.unstack(constants)
        count = tf.cast(self.iterations, tf.float32)
        adam = {"beta1_power": beta_1**count, "beta2_power": beta_2**count, "lr": rate}
        adam |= {"beta1": beta_1, "beta2": beta_2, "epsilon": epsilon}
        if settings.name == "radam":
            adam["lr"], momentum_rate = (rate * share for share in self._radam_shares())
        decay = rate * settings.weight_decay

        for name, grad in gradients.items():
            weight, momentum = self._weights[name].value, self._slots[f"momentum/{name}"]
            var, m = weight.handle, momentum.handle
            if settings.weight_decay and weight.shape.rank > 1 and name not in self._undecayed:
                ops.ResourceApplyGradientDescent(var=var, alpha=decay, delta=weight)
            if settings.name == "sgd":
                ops.ResourceApplyKerasMomentum(
                    var=var, accum=m, lr=rate, grad=grad, momentum=beta_1
                )
                continue
            if name in self._matrices:
                summed = beta_1 * momentum + grad
                ops.AssignVariableOp(resource=m, value=summed)
                step = orthogonalize(beta_1 * summed + grad)
                ops.ResourceApplyGradientDescent(var=var, alpha=rate, delta=step)
                continue
            v = self._slots[f"velocity/{name}"].handle
            if settings.name == "rmsprop":
                ops.ResourceApplyRMSProp(
                    var=var,
                    ms=v,
                    mom=m,
                    lr=rate,
                    rho=beta_2,
                    momentum=beta_1,
                    epsilon=epsilon,
                    grad=grad,
                )
            else:
                ops.ResourceApplyAdam(var=var, m=m, v=v, grad=grad, **adam)
            if settings.name == "radam":
                ops.ResourceApplyGradientDescent(var=var, alpha=momentum_rate, delta=momentum)

    def minimize(self, loss: tf.Tensor, tape: tf.GradientTape, rate: tf.Tensor | float) -> None:
        """Take one clipped step on one device. A gradient that is not finite counts as zero."""
        gradients = tape.gradient(loss, [weight.value for weight in self._weights.values()])
        dense = list(map(tf.convert_to_tensor, gradients))
        norm = tf.linalg.global_norm(dense)
        factor = self.settings.clip_factor(norm)
        safe = [tf.where(tf.math.is_finite(norm), each * factor, 0.0) for each in dense]
        self.apply(dict(zip(self._weights, safe, strict=True)), rate)

    def _radam_shares(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the shares of the rate for Adam's step and for a plain momentum step.

        Rectified Adam (arXiv 1908.03265) uses plain momentum until the variance can be trusted.
        """
        # In float32, the first steps' difference of two large numbers would be far off.
        count = tf.cast(self.iterations, tf.float64)
        beta_1, beta_2 = self.settings.beta_1, self.settings.beta_2
        decayed, limit = tf.constant(beta_2, tf.float64) ** count, 2 / (1 - beta_2) - 1
        length = limit - 2 * count * decayed / (1 - decayed)
        trusted = length > _TRUSTED_LENGTH
        ratio = (length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length)
        adaptive = tf.where(trusted, tf.sqrt(tf.abs(ratio)), 0.0)
        plain = tf.cast(~trusted, tf.float64) / (1 - tf.constant(beta_1, tf.float64) ** count)
        return tf.cast(adaptive, tf.float32), tf.cast(plain, tf.float32)
