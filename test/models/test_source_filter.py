import numpy as np
import pytest
import scipy.signal
import tensorflow as tf
from support.corpora import speech
from support.models import FEATURES, lively_model, tiny_model

from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.layers.filtering import FilterBank, creak, pulses
from tensorflow_tts.losses.spectral import envelope_loss, stft_loss
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.synthesis.resynthesis import analyse
from tensorflow_tts.synthesis.vocoding import vocode

AUDIO = speech("Some more words to say.", FEATURES.sample_rate, pitch=150)
RICH = {"filter_span": 4, "mixed_phase": True, "creak": True}


@pytest.mark.parametrize("span", [4, 6])
@pytest.mark.parametrize("block", [32, 75])
def test_a_steady_filter_equals_the_recursive_one_with_its_gains(block, span):
    bank, poles = FilterBank(block, 300, 8000, span), [1, -1.1, 0.64]
    signal = np.random.default_rng(0).normal(size=(1, 10 * block)).astype(np.float32)
    signal[:, :block] = 0
    gains = np.log(np.abs(scipy.signal.freqz(1, poles, bank.frequencies, fs=8000)[1]))
    gains = tf.constant(np.tile(gains, [10, 1]), tf.float32)
    spectrum = bank.minimum_phase(bank.zero_phase(signal, gains), gains)
    found = bank.join(*spectrum, tf.shape(signal)).numpy()
    wanted = scipy.signal.lfilter([1], poles, signal)
    np.testing.assert_allclose(found[:, :-block], wanted[:, :-block], atol=0.02)


@pytest.mark.parametrize("changes", [{}, RICH])
def test_untrained_it_already_has_the_pitch_and_the_level_of_its_input(changes):
    vocoder = KerasBackend(tiny_model("source-filter", changes={"points": 40} | changes))
    frames = analyse(vocoder, AUDIO)
    made = np.concatenate(list(vocode(vocoder, frames, 0, low_latency=False)))
    pitch = track_pitch(made, FEATURES)
    both = (pitch > 0) & (frames["f0"] > 0)
    assert both.sum() > 0.9 * np.count_nonzero(frames["f0"])
    assert np.median(np.abs(pitch[both] / frames["f0"][both] - 1)) < 0.01
    assert abs(np.median((log_mel(made, FEATURES) - frames["mel"])[both])) < 0.5


def test_streamed_chunks_join_to_the_one_shot_audio():
    vocoder = KerasBackend(lively_model("source-filter", changes=RICH))
    frames = analyse(vocoder, AUDIO)
    chunks, (whole,) = (
        list(vocode(vocoder, frames, 3, low_latency)) for low_latency in (True, False)
    )
    assert len(chunks) > 2
    np.testing.assert_allclose(np.concatenate(chunks), whole, atol=1e-5)


def test_creak_is_one_pulse_of_unit_power_at_a_varying_place_in_each_unvoiced_frame():
    f0 = np.float32([[0, 120] * 100])
    (made,) = creak(f0, tf.random.stateless_normal([1, 200, FEATURES.hop], (1, 2))).numpy()
    assert np.count_nonzero(made, 1).tolist() == [1, 0] * 100
    assert np.mean(made[::2] ** 2) == pytest.approx(1)
    assert made[::2].argmax(1).std() > FEATURES.hop / 8


def test_the_envelope_loss_prefers_misplaced_pulses_to_noise_where_a_short_stft_does_not():
    f0, turns = np.full((1, 1), 80, np.float32), np.arange(8192, dtype=np.float32) * 80 / 22050
    noise, breath = np.random.default_rng(0).normal(size=(2, 1, 8192)).astype(np.float32)
    real, misplaced = (pulses(turns + shift, f0, 22050)[0] + breath / 5 for shift in (0, 0.5))
    assert envelope_loss(misplaced, real) < 0.2 * envelope_loss(noise, real)
    short = [(128, 32, 128)]
    assert stft_loss(misplaced, real, short) > stft_loss(noise, real, short)


def test_mixed_phase_lowers_the_peaks_and_keeps_the_spectrum():
    mel, f0 = log_mel(AUDIO, FEATURES)[None], track_pitch(AUDIO, FEATURES)[None]
    plain, mixed = (
        tiny_model("source-filter", changes={"points": 60, "mixed_phase": on}).infer(mel, f0)
        for on in (False, True)
    )
    plain, mixed = plain["audio"][0].numpy(), mixed["audio"][0].numpy()
    assert np.abs(mixed).max() < 0.95 * np.abs(plain).max()
    assert np.median(np.abs(log_mel(mixed, FEATURES) - log_mel(plain, FEATURES))) < 0.1
