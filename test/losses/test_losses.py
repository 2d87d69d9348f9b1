import librosa
import numpy as np
import pytest
import soxr
import tensorflow as tf
from support.corpora import speech
from support.models import FEATURES

from tensorflow_tts.losses.adversarial import (
    adversarial_loss,
    discriminator_loss,
    feature_matching_loss,
)
from tensorflow_tts.losses.masked import masked_deviance, masked_l1, masked_l2
from tensorflow_tts.losses.spectral import fill_missing_band, magnitudes, mel_loss, stft_loss

REAL = speech("Some words.", 8000, silence=0)[None, :2048]
REAL = REAL + np.random.default_rng(0).normal(0, 0.02, REAL.shape).astype(np.float32)


def test_padding_does_not_count():
    errors, valid = tf.constant([[1.0, -3.0, np.nan]]), tf.constant([[True, True, False]])
    assert masked_l1(errors, 0.0, valid) == [2.0]
    assert masked_l2(errors[..., None], 0.0, valid) == [5.0]
    assert masked_l1(errors, 0.0, valid & False) == [0.0]


def test_the_deviance_is_least_at_the_plain_mean():
    values, guesses = np.float32([1, 2, 12]), np.linspace(2, 8, 61, dtype=np.float32)
    logs = np.log(guesses)[:, None] + 0 * values
    losses = masked_deviance(logs, np.log(values), tf.ones([61, 3], tf.bool))
    assert guesses[np.argmin(losses)] == pytest.approx(values.mean())


def test_the_stft_loss_equals_its_definition_by_librosa():
    fake = np.roll(REAL, 700) * 0.7
    made, heard = (
        np.sqrt(np.abs(librosa.stft(x[0], n_fft=256, hop_length=64, center=False)) ** 2 + 1e-7)
        for x in (fake, REAL)
    )
    convergence = np.linalg.norm(made - heard) / np.linalg.norm(heard)
    expected = (convergence + np.abs(np.log(made / heard)).mean()) / 2
    assert float(stft_loss(fake, REAL, [(256, 64, 256)])[0]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("resolution", [(256, 64, 256), (171, 10, 60), (128, 50, 100)])
def test_the_gradient_of_magnitudes_equals_a_finite_difference(resolution):
    size, hop, window = resolution
    random, audio = np.random.default_rng(1), tf.constant(REAL)
    weights, direction = random.normal(size=size // 2 + 1), random.normal(size=REAL.shape[1])

    def reference(samples):
        frames = np.lib.stride_tricks.sliding_window_view(samples, window)[::hop]
        spectra = np.fft.rfft(frames * np.hanning(window + 1)[:-1], size)
        return (np.sqrt(np.abs(spectra) ** 2 + 1e-7) * weights).sum()

    with tf.GradientTape() as tape:
        tape.watch(audio)
        total = tf.reduce_sum(magnitudes(audio, resolution) * weights)
    slope = (reference(REAL[0] + 1e-7 * direction) - reference(REAL[0] - 1e-7 * direction)) / 2e-7
    assert tape.gradient(total, audio).numpy()[0] @ direction == pytest.approx(slope, rel=1e-3)


def test_half_the_amplitude_is_a_mel_distance_of_log_two():
    assert float(mel_loss(REAL / 2, REAL, FEATURES)[0]) == pytest.approx(np.log(2), rel=1e-3)


@pytest.mark.parametrize(("made", "heard"), [(0, 0), (0, 1), (1, 0)])
def test_silence_gives_finite_gradients(made, heard):
    fake = tf.constant(REAL * made)
    with tf.GradientTape() as tape:
        tape.watch(fake)
        loss = stft_loss(fake, REAL * heard, [(171, 10, 60)]) + mel_loss(
            fake, REAL * heard, FEATURES
        )
    assert np.isfinite(tape.gradient(loss, fake)).all() and loss[0] < 100


def test_the_gan_losses_are_least_squares_averaged_over_sub_networks():
    def outputs(inner, *scores):
        return [[tf.fill([1, 4, 2], inner), tf.fill([1, 3, 1], score)] for score in scores]

    fake, real = outputs(0.5, 0.0, 0.5), outputs(2.0, 1.0, 3.0)
    assert adversarial_loss(fake) == [(1 + 0.25) / 2]
    assert discriminator_loss(fake, real) == [(0 + 0.25) / 2 + (0 + 4) / 2]
    assert feature_matching_loss(fake, real) == [1.5]


def test_a_model_of_16_khz_learns_its_whole_band():
    fake, real = np.random.default_rng(0).normal(0, 0.1, (2, 1, 4096)).astype(np.float32)
    np.testing.assert_array_equal(fill_missing_band(tf.constant(fake), real, 16000), fake)


def test_only_the_band_that_a_16_khz_recording_lacks_is_taken_from_it():
    fake, wide, source = np.random.default_rng(0).normal(0, 0.1, (3, 8192)).astype(np.float32)
    narrow = soxr.resample(source, 16000, 22050)[1000:9192]
    fake = tf.constant(np.stack([fake, fake, fake]))
    with tf.GradientTape() as tape:
        tape.watch(fake)
        filled = fill_missing_band(fake, np.stack([wide, narrow, 0 * wide]), 22050)
        loss = tf.reduce_sum(filled**2) / 2
    np.testing.assert_array_equal(filled[::2], fake[::2])
    hertz = np.fft.rfftfreq(8192, 1 / 22050)
    made, kept, real = (np.fft.rfft(each) for each in (filled[1], fake[1], narrow))
    np.testing.assert_allclose(made[hertz < 7400], kept[hertz < 7400], atol=1e-4)
    np.testing.assert_allclose(made[hertz > 7700], real[hertz > 7700], atol=1e-4)
    assert np.abs(np.fft.rfft(tape.gradient(loss, fake)[1]))[hertz > 7700].max() < 1e-4
