"""Learning the posterior that an imported voice lacks, from the voice's own speech.

Each synthesis is an exact pair of latent frames and audio, so the posterior encoder can be fitted
by plain maximum likelihood. The durations' posterior learns from the durations that were drawn.
"""

import logging
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.progress import progress
from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.layers.purpose import tracing_for
from tensorflow_tts.layers.randomness import seeded
from tensorflow_tts.modeling.weights import assign_weights, named_weights, read_weights
from tensorflow_tts.models.vits.model import Vits, token_mask
from tensorflow_tts.models.vits.posterior import Posterior
from tensorflow_tts.optimizers.optimizer import Optimizer, OptimizerSettings
from tensorflow_tts.optimizers.schedules import Schedule

log = logging.getLogger(__name__)

_OPTIMIZER = OptimizerSettings(learning_rate=2e-3, schedule=Schedule("cosine", 20, hold=0.5))
# The number and length of the stretches in one step.
_FRAME_CROPS, _TOKEN_CROPS = (16, 48), (4, 48)
# How often each frame is learned from, on average.
_EPOCHS = 16

Arrays = dict[str, np.ndarray]


def learn_posterior(model: Vits, batches: Batches, steps: int, seed: int) -> None:
    """Train the model's posterior alone, on the model's own readings of a dump's transcripts."""
    log.info("Learning the missing posterior encoder from the voice's own speech.")
    # A copy outside the distribution strategy, which every worker trains on the same data.
    posterior = model.new_posterior()
    weights = named_weights(posterior)
    optimizer = Optimizer(_OPTIMIZER, weights)
    wanted = steps * _FRAME_CROPS[0] * _FRAME_CROPS[1] // _EPOCHS
    frames, tokens = _read_aloud(model, posterior, batches, wanted, seed)

    @tf.function(autograph=False)
    def step(frames: Any, tokens: Any, rate: tf.Tensor, draw: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape, seeded(draw):
            # Its speaker's projection stays at zero, since one speaker would teach it nothing.
            silent = tf.zeros([1, 1, model.speaker_channels])
            mean, log_scale = posterior(frames["spectrogram"], None, silent)
            error = (frames["latent"] - mean) * tf.exp(-log_scale)
            surprise = tf.reduce_mean(log_scale + tf.square(error) / 2)
            durations, condition = tokens["durations"], tokens["condition"]
            bound = posterior.durations.bound(
                model.duration_predictor, durations, durations > 0, condition
            )
            loss = surprise + tf.reduce_mean(bound) / 10
        optimizer.minimize(loss, tape, rate)
        return tf.stack([surprise, tf.reduce_mean(bound)])

    random, losses = np.random.default_rng(seed), []
    for number in progress(range(steps), desc="posterior"):
        crops = _crop(frames, *_FRAME_CROPS, random), _crop(tokens, *_TOKEN_CROPS, random)
        rate = tf.constant(_OPTIMIZER.rate_at(number, steps), tf.float32)
        losses.append(step(*crops, rate, tf.constant([seed, number], tf.int64)).numpy())
    log.info("Its losses are now %.3f on frames and %.3f on durations.", *np.mean(losses[-20:], 0))
    assign_weights(named_weights(model.posterior), read_weights(weights), "the posterior")


def _read_aloud(
    model: Vits, posterior: Posterior, batches: Batches, wanted: int, seed: int
) -> tuple[Arrays, Arrays]:
    """Return what was made for each frame and for each token, with all sentences joined."""
    specs = model.input_specs()

    @tf.function(input_signature=[specs["ids"], specs["speaker"], specs["seed"]], autograph=False)
    def say(ids: tf.Tensor, speaker: tf.Tensor, seed: tf.Tensor) -> Any:
        # With the full noise, as the missing posterior would have given it.
        one, valid, vector = tf.ones([1]), token_mask(ids), model.speaker_vector(speaker)
        encoded = model.encode(ids, speaker, model.settings.length_scale * one, one, one, seed)
        with tracing_for("inference"):
            latent = model.flow.inverse(encoded["latent"], vector)
            spectrogram = posterior.spectrogram(model.decoder(latent, vector))
        condition = model.duration_predictor.condition(model(ids, valid)[0], valid, vector, False)
        return (
            {"latent": latent[0], "spectrogram": spectrogram[0]},
            {"durations": encoded["durations"][0], "condition": condition[0]},
        )

    def sentences() -> Any:
        count = 0
        for element in batches.endless(seed):
            batch = element.arrays
            for row in range(int(element.count)):
                ids = batch["ids"][row : row + 1, : batch["token_lengths"][row]]
                made = say(ids, batch["speaker"][row : row + 1], tf.constant([count]))
                yield made
                if (count := count + len(made[0]["latent"])) >= wanted:
                    return

    made = list(progress(sentences(), desc="own speech", unit="sentence"))
    return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *made)


def _crop(arrays: Arrays, count: int, length: int, random: np.random.Generator) -> Arrays:
    total = len(next(iter(arrays.values())))
    rows = (random.integers(total, size=(count, 1)) + np.arange(length)) % total
    return {name: values[rows] for name, values in arrays.items()}
