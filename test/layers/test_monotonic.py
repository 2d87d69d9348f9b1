import itertools

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_tts.layers.monotonic import align, search


def every_path(scores):
    """Return each path's durations and probability."""
    tokens, frames = scores.shape
    cuts = itertools.combinations(range(1, frames), tokens - 1)
    durations = np.array([np.diff([0, *cut, frames]) for cut in cuts])
    totals = np.array([scores[np.repeat(range(tokens), d), range(frames)].sum() for d in durations])
    weights = np.exp(totals - totals.max())
    return durations, weights / weights.sum()


LENGTHS = [(4, 9), (1, 5), (3, 3), (2, 8)]


@pytest.mark.parametrize("sharpness", [0.0, 1.0, 1000.0])
def test_the_posterior_equals_a_sum_over_every_path(sharpness):
    scores = sharpness * np.random.default_rng(1).normal(size=(4, 5, 10)).astype(np.float32)
    posterior, durations = align(tf.constant(scores), *tf.unstack(np.int32(LENGTHS).T))
    for row, (tokens, frames) in enumerate(LENGTHS):
        paths, weights = every_path(scores[row, :tokens, :frames].astype(float))
        expected = np.zeros((5, 10))
        for path, weight in zip(paths, weights, strict=True):
            expected[np.repeat(range(tokens), path), range(frames)] += weight
        np.testing.assert_allclose(posterior[row], expected, atol=1e-5)

        found = durations[row].numpy()
        assert found.sum() == frames and found[:tokens].min() >= 1 and not found[tokens:].any()
        if sharpness == 1000:
            np.testing.assert_array_equal(found[:tokens], paths[weights.argmax()])


@pytest.mark.parametrize("spread", [0.01, 1.0, 100.0])
def test_the_search_finds_the_path_that_brute_force_does(spread):
    random = np.random.default_rng(2)
    tokens = random.integers(1, 6, 60, np.int32)
    frames = random.integers(tokens, 11, dtype=np.int32)
    scores = random.normal(-100, spread, (60, 5, 10)).astype(np.float32)
    for row, found in enumerate(search(tf.constant(scores), tokens, frames).numpy()):
        paths, weights = every_path(scores[row, : tokens[row], : frames[row]].astype(float))
        assert found.tolist() == [*paths[weights.argmax()], *[0] * (5 - tokens[row])]


def test_among_equal_paths_the_search_takes_an_even_one():
    found = search(tf.zeros([1, 10, 100]), tf.constant([10]), tf.constant([100])).numpy()
    assert found.sum() == 100 and found.min() >= 7 and found.max() <= 12
