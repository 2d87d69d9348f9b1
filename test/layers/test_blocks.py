import itertools

import numpy as np
import scipy.special
import tensorflow as tf

from tensorflow_tts.layers.blocks import SelfAttention, Stack, StackSettings


def test_relative_attention_follows_its_equations():
    layer = SelfAttention(StackSettings("relative", channels=6, head_channels=4, window=2))
    values = np.random.default_rng(0).normal(size=(1, 7, 6)).astype(np.float32)
    query, key, value = (
        project(values).numpy().reshape(7, 2, 4)
        for project in (layer.query, layer.key, layer.value)
    )
    keys, offsets = layer.positions.keys.numpy().T, layer.positions.values.numpy()
    mixed = np.zeros((7, 2, 4), np.float32)
    for step, head in itertools.product(range(7), range(2)):
        seen, taken = key[:6, head].copy(), value[:6, head].copy()
        for other in range(max(step - 2, 0), min(step + 3, 6)):
            seen[other] += keys[other - step + 2]
            taken[other] += offsets[other - step + 2]
        mixed[step, head] = scipy.special.softmax(seen @ query[step, head] / 2) @ taken
    found = layer(values, tf.sequence_mask([6], 7))
    np.testing.assert_allclose(found, layer.merge(mixed.reshape(1, 7, 8)), atol=1e-5)


def test_residual_blocks_reach_as_far_as_their_dilations():
    stack = Stack(StackSettings("residual", 3, 8, kernel=3, dilations=(1, 4), activation="tanh"))
    values = np.zeros((2, 41, 8), np.float32)
    values[1, 20] = 1
    still, moved = stack(values, tf.ones([2, 41], tf.bool)).numpy()
    changed = np.flatnonzero((still != moved).any(1))
    assert (changed.min(), changed.max()) == (20 - 2 * (1 + 4 + 1), 20 + 2 * (1 + 4 + 1))
