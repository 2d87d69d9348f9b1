"""Teaching a new aligner before the trained model around it depends on it."""

import logging
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.progress import progress
from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.layers.aligner import Aligner
from tensorflow_tts.modeling.weights import assign_weights, named_weights, read_weights
from tensorflow_tts.optimizers.optimizer import Optimizer, OptimizerSettings

log = logging.getLogger(__name__)

_MOST_STEPS, _MOST_EPOCHS = 300, 30
_OPTIMIZER = OptimizerSettings(learning_rate=3e-3)


def prepare_aligner(model: Any, batches: Batches, seed: int) -> None:
    """Train a model's aligner alone, if it has never learned.

    Until it has, it gives every token the same duration, and a trained model would be taught that.
    """
    own, spec = model.aligner, model.spec
    if own.head.kernel.numpy().any():
        return
    # A copy outside the distribution strategy, which every worker trains on the same batches.
    sizes = len(spec.symbols), spec.speaker_kind, spec.features.bands
    aligner = Aligner(model.settings.aligner, *sizes)
    weights = named_weights(aligner)
    assign_weights(weights, read_weights(named_weights(own)), "the aligner")
    optimizer = Optimizer(_OPTIMIZER, weights)

    @tf.function(input_signature=[batches.array_specs()], autograph=False)
    def step(batch: dict[str, Any]) -> tf.Tensor:
        names = ("ids", "token_lengths", "speaker", "mel", "mel_lengths")
        with tf.GradientTape() as tape:
            aligned = aligner(*(batch[name] for name in names))
            loss = tf.reduce_mean(aligned.loss)
        optimizer.minimize(loss, tape, _OPTIMIZER.learning_rate)
        return tf.reduce_mean(aligned.score)

    steps = min(_MOST_STEPS, _MOST_EPOCHS * batches.per_epoch)
    log.info("The aligner is untrained, so it first learns alone, for %d steps.", steps)
    elements = batches.endless(seed).take(steps)
    scores = [float(step(each.arrays)) for each in progress(elements, total=steps, desc="aligner")]
    log.info("Its alignment score is now %.2f.", np.nanmean(scores[-10:]))
    assign_weights(named_weights(own), read_weights(weights), "the aligner")
