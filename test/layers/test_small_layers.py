import keras
import numpy as np
import pytest
import tensorflow as tf

from tensorflow_tts.layers.durations import frame_owners, token_means
from tensorflow_tts.layers.embeddings import sinusoids
from tensorflow_tts.layers.normalization import BatchNorm, LayerNorm
from tensorflow_tts.layers.randomness import derive_seed, dropout, seeded

VALUES = np.random.default_rng(0).normal(2, 3, (2, 6, 4)).astype(np.float32)


def test_layer_norm_equals_that_of_keras():
    expected = keras.layers.LayerNormalization(epsilon=1e-5)(VALUES)
    np.testing.assert_allclose(LayerNorm(4)(VALUES), expected, atol=1e-5)


def test_batch_norm_equals_that_of_keras_on_the_real_steps_alone():
    valid = tf.sequence_mask([6, 2])
    ours, theirs = BatchNorm(4), keras.layers.BatchNormalization()
    for training in (True, False):
        expected = theirs(VALUES[valid], training=training)
        np.testing.assert_allclose(
            ours(VALUES, valid, training=training)[valid], expected, atol=1e-5
        )


def test_position_codes_stay_accurate_far_into_a_sequence():
    column = np.arange(384)
    angles = np.arange(1, 5001)[:, None] / 10000 ** (2 * (column // 2) / 384)
    expected = np.where(column % 2, np.cos(angles), np.sin(angles))
    np.testing.assert_allclose(sinusoids(5000, 384), expected, atol=1e-5)


def test_durations_repeat_tokens_and_average_frames():
    owners = frame_owners(tf.constant([[2, 0, 3]]), 6)
    np.testing.assert_array_equal(owners[0] @ [[7.0], [8.0], [9.0]], np.c_[[7, 7, 9, 9, 9, 0]])
    pitch = tf.constant([[100.0, 0, 0, 200, 300, 999]])
    np.testing.assert_array_equal(token_means(pitch, pitch > 0, owners), [[100, 0, 250]])


def test_dropout_follows_the_seed_and_differs_by_step_replica_and_call():
    def masks(step, replica):
        with seeded(derive_seed(tf.constant([0, step], tf.int64), replica)):
            return [dropout(tf.ones(4000), 0.25, True).numpy() for _ in range(2)]

    np.testing.assert_array_equal(masks(3, 0), masks(3, 0))
    drawn = np.array(masks(3, 0) + masks(3, 1) + masks(4, 0))
    assert np.abs(np.corrcoef(drawn) - np.eye(6)).max() < 0.08
    assert drawn.mean() == pytest.approx(1, abs=0.02)
