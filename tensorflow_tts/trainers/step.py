"""One update: distributed, accumulated, loss-scaled, clipped, and applied only if finite."""

import functools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.datasets.pipeline import Element
from tensorflow_tts.layers.conv_ops import tracing_for
from tensorflow_tts.layers.randomness import derive_seed, seeded
from tensorflow_tts.trainers.base import BaseTrainer, Batch
from tensorflow_tts.trainers.devices import Devices
from tensorflow_tts.trainers.state import TrainingState

Tensors = dict[str, tf.Tensor]


@dataclass(frozen=True)
class StepResult:
    """What a step saw. It is the same on every worker.

    Attributes:
        finite: Whether losses, gradients and statistics were all finite.
        values: Each term's value for each clip of the global batch.
        norms: Each part's gradient norm, before clipping.
        votes: The sum over workers of the votes that they passed in.
    """

    finite: bool
    values: dict[str, np.ndarray]
    norms: dict[str, float]
    votes: np.ndarray


class Stepper:
    """Owns the traced functions of a run: one training and one validation step for each phase."""

    def __init__(
        self,
        trainer: BaseTrainer,
        state: TrainingState,
        devices: Devices,
        spec: dict[str, tf.TensorSpec],
    ) -> None:
        self.trainer, self.state, self.devices, self._spec = trainer, state, devices, spec
        self._settings = trainer.settings.train
        self._weights: dict[str, float] = to_dict(trainer.settings.loss)
        self._owners = {term: part.name for part in trainer.parts() for term in part.terms}
        self._train = functools.cache(self._trace_train)
        self._evaluate = functools.cache(self._trace_evaluate)

    def train(
        self,
        element: Element,
        step: int,
        *,
        seed: int,
        rates: Sequence[float],
        loss_scale: float = 1.0,
        votes: Sequence[float] = (0.0,),
        apply: bool = True,
    ) -> StepResult:
        """Take one step.

        Args:
            element: This worker's share of the batch.
            step: Chooses the phase and, with `seed`, the dropout.
            seed: The run's seed.
            rates: The learning rate of each of the state's learners.
            loss_scale: Multiplies the loss, so that small float16 gradients survive.
            votes: Numbers that workers need to agree on, which travel with the gradients.
            apply: False to change nothing.
        """
        finite, values, norms, votes = self._train(self.trainer.phase(step))(
            element.arrays,
            tf.constant([seed * 4, step], tf.int64),
            tf.constant(rates, tf.float32),
            tf.constant(loss_scale, tf.float32),
            tf.constant(votes, tf.float32),
            tf.constant(apply),
        )
        count = int(element.count)
        return StepResult(
            bool(finite),
            {name: value.numpy()[:count] for name, value in values.items()},
            {name: float(norm) for name, norm in norms.items()},
            np.asarray(votes),
        )

    def evaluate(self, element: Element, step: int) -> dict[str, np.ndarray]:
        """Return each term's value for each clip, computed by this process alone."""
        values = self._evaluate(self.trainer.phase(step))(element.arrays)
        return {name: value.numpy()[: int(element.count)] for name, value in values.items()}

    def total(self, values: dict[str, Any], part: str = "model") -> Any:
        """Return the weighted sum of the terms that train a part, or None if there are none."""
        terms = [
            self._weights[name] * value
            for name, value in values.items()
            if self._weights.get(name) and self._owners.get(name, "model") == part
        ]
        return sum(terms) if terms else None

    def _trace_evaluate(self, phase: Hashable) -> Any:
        def evaluate(arrays: Tensors) -> Tensors:
            with seeded(tf.zeros([2], tf.int64)):
                return self.trainer.compute_losses(Batch(**arrays), False, phase)

        return tf.function(evaluate, autograph=False).get_concrete_function(self._spec)

    def _trace_train(self, phase: Hashable) -> Any:
        function = tf.function(functools.partial(self._step, phase), autograph=False)
        vector, scalar = tf.TensorSpec([None]), tf.TensorSpec([])
        seed, flag = tf.TensorSpec([2], tf.int64), tf.TensorSpec([], tf.bool)
        return function.get_concrete_function(self._spec, seed, vector, scalar, vector, flag)

    def _step(
        self,
        phase: Hashable,
        arrays: Tensors,
        seed: tf.Tensor,
        rates: tf.Tensor,
        loss_scale: tf.Tensor,
        votes: tf.Tensor,
        apply: tf.Tensor,
    ) -> tuple[tf.Tensor, Tensors, Tensors, tf.Tensor]:
        strategy = self.devices.strategy
        summed = strategy.run(
            tf.autograph.experimental.do_not_convert(
                lambda: self._replica_sums(phase, arrays, seed, loss_scale, votes)
            )
        )
        # Every replica now holds the same sums, so all take the same branch and none hangs.
        gradients, statistics, values, votes = tf.nest.map_structure(
            lambda value: strategy.experimental_local_results(value)[0], summed
        )
        norms = {name: tf.linalg.global_norm(each) / loss_scale for name, each in gradients.items()}
        watched = tf.nest.flatten([norms, statistics, values])
        finite = tf.reduce_all(tf.math.is_finite(tf.concat([_flat(v) for v in watched], 0)))

        def update() -> None:
            for weight, value in zip(self.state.statistics, statistics, strict=True):
                weight.assign(value)
            for index, learner in enumerate(self.state.learners):
                name, limit = learner.part.name, learner.part.optimizer.clip_norm
                if name not in gradients:
                    continue
                factor = 1 / loss_scale
                if limit is not None:
                    factor *= limit / tf.maximum(norms[name], limit)
                learner.optimizer.learning_rate.assign(rates[index])
                scaled = [gradient * factor for gradient in gradients[name]]
                apply_to = tf.autograph.experimental.do_not_convert(learner.optimizer.apply)
                strategy.run(apply_to, args=(scaled, learner.weights))

        # Outside `strategy.run`, because an optimiser cannot synchronise from inside a branch.
        tf.cond(finite & apply, update, lambda: None)
        return finite, values, norms, votes

    def _replica_sums(
        self,
        phase: Hashable,
        arrays: Tensors,
        seed: tf.Tensor,
        loss_scale: tf.Tensor,
        votes: tf.Tensor,
    ) -> Any:
        """Compute this replica's pieces of the batch, and sum the results over all pieces."""
        context = tf.distribute.get_replica_context()
        pieces, local = self._settings.accumulate, self.devices.local_replicas
        everywhere = pieces * context.num_replicas_in_sync
        size = tf.size(arrays["weight"]) // (pieces * local)
        compute = functools.partial(self._gradients, phase)
        if self._settings.xla:
            compute = tf.function(compute, jit_compile=True, autograph=False)

        def piece(index: Any) -> Any:
            place = tf.cast(context.replica_id_in_sync_group, tf.int32) * pieces + index
            start = place % (pieces * local) * size
            own = {name: array[start : start + size] for name, array in arrays.items()}
            with tracing_for("xla" if self._settings.xla else "training"):
                gradients, statistics, values = compute(own, derive_seed(seed, place), loss_scale)
            # Each piece fills its own stretch of the batch, so a sum joins them.
            around = [[place * size, (everywhere - 1 - place) * size]]
            values = {name: tf.pad(value, around) for name, value in values.items()}
            return gradients, [value / everywhere for value in statistics], values

        sums = piece(0)
        if pieces > 1:
            _, sums = tf.while_loop(
                lambda index, _: index < pieces,
                lambda index, sums: (index + 1, tf.nest.map_structure(_add, sums, piece(index))),
                (1, sums),
                # One piece at a time is the point: several would need their memory together.
                parallel_iterations=1,
            )
        return context.all_reduce(tf.distribute.ReduceOp.SUM, (*sums, votes / local))

    def _gradients(
        self, phase: Hashable, arrays: Tensors, seed: tf.Tensor, loss_scale: tf.Tensor
    ) -> tuple[dict[str, list[tf.Tensor]], list[tf.Tensor], Tensors]:
        # The stateless scope holds back what layers assign, until the step is known to be finite.
        with (
            tf.GradientTape(persistent=True) as tape,
            keras.StatelessScope() as scope,
            seeded(seed),
        ):
            values = self.trainer.compute_losses(Batch(**arrays), True, phase)
            losses = {}
            for learner in self.state.learners:
                total = self.total(values, learner.part.name)
                if total is not None:
                    losses[learner.part.name] = tf.reduce_sum(total * arrays["weight"]) * loss_scale

        gradients = {}
        for learner in self.state.learners:
            if learner.part.name in losses:
                sources = [weight.value for weight in learner.weights]
                found = tape.gradient(losses[learner.part.name], sources)
                gradients[learner.part.name] = [
                    tf.zeros(source.shape) if each is None else tf.convert_to_tensor(each)
                    for each, source in zip(found, sources, strict=True)
                ]
        statistics = []
        for weight in self.state.statistics:
            assigned = scope.get_current_value(weight)
            statistics.append(tf.convert_to_tensor(weight if assigned is None else assigned))
        return gradients, statistics, values


def _flat(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, [-1])


def _add(total: tf.Tensor, more: tf.Tensor) -> tf.Tensor:
    return tf.ensure_shape(total + more, total.shape)
