"""What is particular to VITS: its flows, its duration bound, and learning a lost posterior."""

import numpy as np
import pytest
import tensorflow as tf
from support.models import lively_model
from support.training import assert_same, checkpoint

from tensorflow_tts.layers.randomness import seeded
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.modeling.weights import named_weights, read_weights
from tensorflow_tts.models.vits import spline
from tensorflow_tts.models.vits.model import token_mask
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.model import DataSpec
from tensorflow_tts.trainers import train

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return tf.constant(RANDOM.normal(size=shape), tf.float32)


def test_the_spline_inverts_and_its_log_derivative_is_that_of_autodiff():
    values = tf.concat([4 * normal(1, 300, 1), [[[-5.0], [5.0], [0.0]]]], 1)
    parameters = normal(1, 303, spline.PARAMETERS)
    with tf.GradientTape() as tape:
        tape.watch(values)
        mapped, logs = spline.forward(values, parameters)

    np.testing.assert_allclose(logs, np.log(tape.gradient(mapped, values)), atol=1e-3)
    np.testing.assert_allclose(spline.inverse(mapped, parameters), values, atol=1e-3)
    outside = np.abs(values) > 5
    np.testing.assert_allclose(mapped[outside], values[outside], atol=1e-5)


def test_the_latent_flow_inverts():
    model, latent = lively_model("vits"), normal(2, 9, 8)
    speaker = model.speaker_vector(tf.constant([0, 1]))
    flowed = model.flow(latent, tf.ones([2, 9], tf.bool), speaker)
    assert not np.allclose(np.sort(flowed), np.sort(latent), atol=0.01)
    np.testing.assert_allclose(model.flow.inverse(flowed, speaker), latent, atol=1e-5)


def test_the_duration_bound_estimates_the_probabilities_with_which_synthesis_draws():
    model, draws = lively_model("vits"), 4000
    predictor, valid = model.duration_predictor, tf.ones([draws, 1], tf.bool)
    condition = tf.tile(normal(1, 1, 8), [draws, 1, 1])
    drawn = np.ceil(np.exp(predictor.sample(normal(draws, 1, 2), valid, condition)))
    for frames in (1, 3, 6):
        with seeded(tf.constant([1, frames], tf.int64)):
            durations = tf.fill([draws, 1], frames)
            bound = model.posterior.durations.bound(predictor, durations, valid, condition)
        # By importance sampling, the mean of exp(-bound) is the probability itself.
        assert np.mean(np.exp(-bound)) == pytest.approx(np.mean(drawn == frames), abs=0.02)


def test_every_seed_gives_its_own_rhythm():
    model, seeds = lively_model("vits"), np.int32([0, 1, 2, 3, 2**31 - 2])
    ids, one = np.tile(np.int32([1, *[7, 8, 9] * 10, 2]), (5, 1)), np.ones(5, np.float32)
    durations = model.infer_tokens(ids, 0 * seeds, one, one, one, seeds)["durations"]
    assert len(np.unique(durations, axis=0)) == len(seeds)


def test_a_blank_is_a_token_but_padding_is_not():
    mask = token_mask(tf.constant([[1, 0, 7, 0, 2], [1, 0, 2, 0, 0]]))
    assert mask.numpy().tolist() == [[True] * 5, [True] * 3 + [False] * 2]


@pytest.mark.slow
def test_a_model_without_a_posterior_learns_one_from_its_own_speech(dump, tmp_path, caplog):
    base = lively_model("vits", DataSpec.of(Dump.open(dump)), {"posterior": None})
    save_model(base, tmp_path / "base")
    changes = {"model.posterior.channels": 16, "train.posterior_steps": 150}
    train(tmp_path / "base", dump, tmp_path / "run", steps=2, overrides=changes)

    tuned, ids = load_model(tmp_path / "run" / "model"), np.int32([[1, *range(20, 50), 2]])
    speaker, one = np.int32([0]), np.ones(1, np.float32)
    vector = base.speaker_vector(speaker)
    latent = base.flow.inverse(base.encode(ids, speaker, one, one, one, speaker)["latent"], vector)
    mean, _ = tuned.posterior(
        tuned.posterior.spectrogram(base.decoder(latent, vector)), None, vector
    )
    assert np.mean((mean - latent) ** 2) < 0.95 * np.mean(latent**2)
    first = checkpoint(tmp_path / "run", 0)
    np.testing.assert_array_equal(first["model/decoder/last/kernel"], base.decoder.last.kernel)
    assert_same(*(read_weights(named_weights(m.duration_predictor)) for m in (tuned, base)))

    caplog.clear()
    caplog.set_level("INFO", "tensorflow_tts")
    train(tmp_path / "run", dump, tmp_path / "again", steps=0)
    assert "Fine-tuning" in caplog.text and "missing posterior" not in caplog.text
