import numpy as np
import pytest
import tensorflow as tf
from scipy.ndimage import gaussian_filter

from tensorflow_tts.losses.structural import differential_loss, ssim_loss
from tensorflow_tts.models.tacotron.attention_losses import (
    alignment_score,
    guided_attention_loss,
    stop_loss,
)

STEPS, TOKENS = 80, 40
PATHS = {
    "diagonal": np.eye(TOKENS)[np.arange(STEPS) // 2],
    "jumping": np.eye(TOKENS)[np.arange(STEPS) * 17 % TOKENS],
    "skipping": np.eye(TOKENS)[np.arange(STEPS) // 12 * 6],
    "stuck": np.eye(TOKENS)[np.zeros(STEPS, int)],
    "blurred": np.full((STEPS, TOKENS), 1 / TOKENS),
}
MELS = gaussian_filter(np.random.default_rng(0).normal(0, 3, (2, 1, 30, 20)), 0.8, axes=(2, 3))
MELS = MELS.astype(np.float32)


def judge(function, name, *more, padding=0):
    path = np.pad(PATHS[name], [(0, 0), (0, padding)])
    path = np.pad(path, [(0, padding), (0, 0)], "edge")[None].astype(np.float32)
    return float(function(tf.constant(path), tf.constant([STEPS]), tf.constant([TOKENS]), *more)[0])


@pytest.mark.parametrize("name", PATHS)
def test_only_sharp_attention_through_all_the_text_scores_well(name):
    score = judge(alignment_score, name)
    assert score == pytest.approx(1) if name == "diagonal" else score < 0.51
    assert judge(alignment_score, name, padding=9) == pytest.approx(score)


def test_guided_attention_costs_nothing_on_the_diagonal_whatever_the_padding():
    assert judge(guided_attention_loss, "diagonal", 0.2) < 0.001
    cost = judge(guided_attention_loss, "stuck", 0.2)
    distances = (np.arange(STEPS) + 0.5) / STEPS - 0.5 / TOKENS
    assert cost == pytest.approx(np.mean(1 - np.exp(-(distances**2) / 0.08)))
    assert judge(guided_attention_loss, "stuck", 0.2, padding=9) == pytest.approx(cost)


def test_the_stop_loss_weights_the_end_and_ignores_later_steps():
    # Five frames in steps of three: the fifth and sixth logits should stop.
    logits = tf.constant([[0.0] * 6 + [99.0, -99.0, 99.0]])
    loss = stop_loss(logits, tf.constant([5]), 3, 10.0)
    assert float(loss[0]) == pytest.approx((4 + 2 * 10) * np.log(2) / 6)


def test_ssim_equals_its_definition_whatever_the_padding():
    first, second = MELS[:, 0].astype(float) + 4

    def blur(values):
        sums, cover = (
            gaussian_filter(each, 1.5, mode="constant", radius=5)
            for each in (values, 0 * values + 1)
        )
        return sums / cover

    a, b = blur(first), blur(second)
    variances, covariance = blur(first**2 + second**2) - a**2 - b**2, blur(first * second) - a * b
    similarity = (2 * a * b + 0.08**2) / (a**2 + b**2 + 0.08**2)
    similarity *= (2 * covariance + 0.24**2) / (variances + 0.24**2)
    padded = tf.constant(np.pad(MELS, [(0, 0), (0, 0), (0, 7), (0, 0)], constant_values=3))
    loss = ssim_loss(*padded, tf.sequence_mask([30], 37))
    assert float(loss[0]) == pytest.approx(1 - similarity.mean(), rel=1e-3)


def test_the_differential_loss_sees_changes_and_not_offsets():
    valid = tf.sequence_mask([20], 30)
    assert float(differential_loss(MELS[0] + 2, MELS[0], valid)[0]) < 1e-6
    wanted = np.abs(np.diff(MELS[0, 0, :20] - MELS[1, 0, :20], axis=0)).mean()
    assert float(differential_loss(*MELS, valid)[0]) == pytest.approx(wanted)
