"""The training step: distribution, gradient accumulation, loss scaling and clipping.

An update is applied only if its losses, gradients and statistics are all finite.
"""

import functools
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.core.startup import collector_paused
from tensorflow_tts.datasets.pipeline import Batches, Element
from tensorflow_tts.layers.purpose import tracing_for
from tensorflow_tts.layers.randomness import derive_seed, seeded
from tensorflow_tts.store.run import TrainerState
from tensorflow_tts.trainers.base import BaseTrainer, Batch
from tensorflow_tts.trainers.devices import Devices
from tensorflow_tts.trainers.variables import TrainingVariables

Tensors = dict[str, tf.Tensor]


@dataclass
class StepResult:
    """What a step saw. Callbacks add to it for those that follow them.

    Attributes:
        finite: Whether the update was applied.
        clips: The ids of the global batch.
        losses: Each term's value for each of those clips.
        norms: Each part's gradient norm, before clipping.
        votes: The sum over workers of the votes that they passed in.
        metrics: What is logged as a mean over steps.
        counters: What is logged as its latest value.
        overflowed: Whether the loss scale is why the step was not finite.
    """

    finite: bool
    clips: list[str]
    losses: dict[str, np.ndarray]
    norms: dict[str, float]
    votes: Sequence[float]
    metrics: dict[str, float]
    counters: dict[str, float] = field(default_factory=dict)
    overflowed: bool = False


class TrainStep:
    """Owns the traced functions of a run: one training and one validation step for each phase."""

    def __init__(
        self, trainer: BaseTrainer, variables: TrainingVariables, devices: Devices, batches: Batches
    ) -> None:
        self.trainer, self.variables, self.devices = trainer, variables, devices
        self._batches, self._spec = batches, batches.array_specs()
        self._settings = trainer.settings.train
        self._weights: dict[str, float] = to_dict(trainer.settings.loss)
        self._owners = {term: part.name for part in trainer.parts() for term in part.terms}
        self.training_graph = functools.cache(self._trace_train)
        self._validation_graph = functools.cache(self._trace_evaluate)

    def __call__(
        self,
        element: Element,
        state: TrainerState,
        *,
        length: float = math.inf,
        votes: Sequence[float] = (0.0,),
        apply: bool = True,
    ) -> StepResult:
        """Take one step.

        Args:
            element: This worker's share of the batch.
            state: Chooses the phase, the dropout, the learning rates and the loss scale.
            length: The run's planned number of steps.
            votes: Numbers that workers need to agree on, which travel with the gradients.
            apply: False to change nothing.
        """
        rates = {
            name: part.optimizer.rate_at(max(state.step - part.start, 0), length - part.start)
            for name, part in self.variables.parts.items()
        }
        scale = state.loss_scale if self._settings.precision == "mixed_float16" else 1.0
        finite, losses, norms, summed_votes = self.training_graph(self.trainer.phase(state.step))(
            element.arrays,
            tf.constant([state.seed(self._settings.seed) * 4, state.step], tf.int64),
            tf.constant(list(rates.values()), tf.float32),
            tf.constant(scale, tf.float32),
            tf.constant(np.array(votes, np.float32)),
            tf.constant(apply),
        )
        clips = self._batches.clip_ids(element)
        losses = {name: value.numpy()[: len(clips)] for name, value in losses.items()}
        norms = {name: float(norm) for name, norm in norms.items()}
        metrics = {}
        if finite:
            means = {name: float(np.mean(values)) for name, values in losses.items()}
            metrics = {"loss": self._total(means) or 0.0, **means}
        for name, norm in norms.items():
            prefix = "" if name == "model" else f"{name}_"
            metrics |= {f"{prefix}gradient_norm": norm, f"{prefix}learning_rate": rates[name]}
        metrics["audio_seconds"] = int(element.frames) * self.trainer.dump.features.frame_seconds
        return StepResult(
            bool(finite), clips, losses, norms, summed_votes.numpy().tolist(), metrics
        )

    def evaluate(self, element: Element, step: int) -> dict[str, np.ndarray]:
        """Return each term's value for each clip, and their weighted sum as `loss`."""
        outputs = self._validation_graph(self.trainer.phase(step))(element.arrays)
        losses = {name: value.numpy() for name, value in outputs.items()}
        total = self._total(losses)
        return losses if total is None else losses | {"loss": total}

    def _total(self, values: dict[str, Any], part: str = "model") -> Any:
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
        with collector_paused():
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
        norms = {
            name: tf.linalg.global_norm(list(each.values())) / loss_scale
            for name, each in gradients.items()
        }
        watched = [tf.reshape(each, [-1]) for each in tf.nest.flatten([norms, statistics, values])]
        finite = tf.reduce_all(tf.math.is_finite(tf.concat(watched, 0)))

        def update() -> None:
            for weight, value in zip(self.variables.statistics, statistics, strict=True):
                weight.assign(value)
            for index, (name, optimizer) in enumerate(self.variables.optimizers.items()):
                if name not in gradients:
                    continue
                factor = 1 / loss_scale * optimizer.settings.clip_factor(norms[name])
                scaled = {key: gradient * factor for key, gradient in gradients[name].items()}
                apply_to = tf.autograph.experimental.do_not_convert(optimizer.apply)
                strategy.run(apply_to, args=(scaled, rates[index]))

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
        """Accumulate gradients over this replica's micro-batches, and sum over all replicas."""
        context = tf.distribute.get_replica_context()
        micro_batches, local = self._settings.accumulate, self.devices.local_replicas
        everywhere = micro_batches * context.num_replicas_in_sync
        size = tf.size(arrays["weight"]) // (micro_batches * local)
        compute = functools.partial(self._gradients, phase)
        if self._settings.xla:
            compute = tf.function(compute, jit_compile=True, autograph=False)

        def micro_batch(index: Any) -> Any:
            place = tf.cast(context.replica_id_in_sync_group, tf.int32) * micro_batches + index
            start = place % (micro_batches * local) * size
            own = {name: array[start : start + size] for name, array in arrays.items()}
            with tracing_for("xla" if self._settings.xla else "training"):
                gradients, statistics, values = compute(own, derive_seed(seed, place), loss_scale)
            # Each micro-batch fills its own stretch of the batch, so a sum joins them.
            around = [[place * size, (everywhere - 1 - place) * size]]
            values = {name: tf.pad(value, around) for name, value in values.items()}
            return gradients, [value / everywhere for value in statistics], values

        sums = micro_batch(0)
        if micro_batches > 1:
            _, sums = tf.while_loop(
                lambda index, _: index < micro_batches,
                lambda index, sums: (
                    index + 1,
                    tf.nest.map_structure(_add, sums, micro_batch(index)),
                ),
                (1, sums),
                # Micro-batches run in turn, since several would need their memory together.
                parallel_iterations=1,
            )
        return context.all_reduce(tf.distribute.ReduceOp.SUM, (*sums, votes / local))

    def _gradients(
        self, phase: Hashable, arrays: Tensors, seed: tf.Tensor, loss_scale: tf.Tensor
    ) -> tuple[dict[str, Tensors], list[tf.Tensor], Tensors]:
        # The stateless scope holds back what layers assign, until the step is known to be finite.
        with keras.StatelessScope() as scope, seeded(seed):
            values = self.trainer.compute_losses(Batch(**arrays), True, phase)
            losses = {}
            for part in self.variables.trainable:
                if (total := self._total(values, part)) is not None:
                    losses[part] = tf.reduce_sum(total * arrays["weight"]) * loss_scale

        gradients = {}
        for part, loss in losses.items():
            sources = {name: each.value for name, each in self.variables.trainable[part].items()}
            # A tape sums three or more gradients with `AddN`, whose order, and so its rounding,
            # depends on which thread finishes first. Sums of two keep a run repeatable.
            in_pairs = tf.AggregationMethod.EXPERIMENTAL_TREE
            found = tf.gradients(loss, list(sources.values()), aggregation_method=in_pairs)
            gradients[part] = {
                name: tf.zeros(sources[name].shape) if each is None else tf.convert_to_tensor(each)
                for name, each in zip(sources, found, strict=True)
            }
        statistics = []
        for weight in self.variables.statistics:
            assigned = scope.get_current_value(weight)
            statistics.append(tf.convert_to_tensor(weight if assigned is None else assigned))
        return gradients, statistics, values


def _add(total: tf.Tensor, more: tf.Tensor) -> tf.Tensor:
    return tf.ensure_shape(total + more, total.shape)
