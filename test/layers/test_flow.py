import keras
import numpy as np
import pytest
import tensorflow as tf

from tensorflow_tts.layers.embeddings import Speakers
from tensorflow_tts.models.glow_tts.flow import Flow, FlowSettings

SPEAKER = tf.constant([1, 0])


def make_flow(bands, blocks, spread):
    keras.utils.set_random_seed(0)
    flow, random = Flow(FlowSettings(blocks, 2, 8, 3), bands, Speakers(2)), np.random.default_rng(0)
    for weight in flow.weights:
        weight.assign_add(spread * random.normal(size=weight.shape).astype(np.float32))
    return flow


def frames(*shape):
    return np.random.default_rng(1).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("bands", [80, 5])
def test_the_flow_inverts(bands):
    flow, mel, lengths = make_flow(bands, 12, 0.05), frames(2, 20, bands), tf.constant([20, 12])
    mel[1, 12:] = 0
    latent, _ = flow(mel, lengths, SPEAKER)
    assert np.abs(latent - mel).mean() > 0.5
    np.testing.assert_allclose(flow.inverse(latent, lengths, SPEAKER), mel, atol=1e-4)


@pytest.mark.parametrize("bands", [4, 3])
def test_the_log_determinant_is_that_of_a_numerical_jacobian(bands):
    flow, mel, size, nudge = make_flow(bands, 3, 0.2), frames(1, 8, bands), 6 * bands, 5e-3
    # Each example moves one value. The last two frames are padding.
    moves = nudge * np.eye(size, 8 * bands, dtype=np.float32).reshape(size, 8, bands)
    lengths, speaker = tf.fill([size], 6), tf.ones([size], tf.int32)
    above, below = (flow(mel + sign * moves, lengths, speaker)[0] for sign in (1, -1))
    jacobian = np.reshape((above - below)[:, :6], (size, size)) / (2 * nudge)
    found = float(flow(mel, lengths[:1], speaker[:1])[1][0])
    assert abs(found) > 1
    assert found == pytest.approx(np.linalg.slogdet(jacobian)[1], abs=5e-3)


def test_fitting_standardises_real_frames_and_ignores_padding():
    flow, mel, lengths = make_flow(4, 2, 0), 3 + 5 * frames(2, 400, 4), tf.constant([400, 100])
    mel[1, 100:] = 1000
    flow(mel, lengths, SPEAKER, fit=True)
    steps = np.concatenate([mel[0], mel[1, :100]]).reshape(1, -1, 8)
    scaled = flow.norms[0](tf.constant(steps))[0].numpy()[0]
    np.testing.assert_allclose(scaled.mean(0), 0, atol=1e-5)
    np.testing.assert_allclose(scaled.std(0), 1, atol=1e-5)
