import numpy as np
import pytest
import scipy.signal
import tensorflow as tf
from support.corpora import speech
from support.models import FEATURES, lively_model, tiny_model

from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.layers.filtering import FilterBank, bursts, cycles
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.synthesis.resynthesis import analyse
from tensorflow_tts.synthesis.vocoding import vocode

AUDIO = speech("Some more words to say.", FEATURES.sample_rate, pitch=150)
RICH = {"filter_span": 4, "mixed_phase": True, "bursts": True}


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("block", [32, 75])
def test_a_steady_filter_equals_the_recursive_one_with_its_gains(block, portable):
    bank, poles = FilterBank(block, 300, 8000), [1, -1.1, 0.64]
    signal = np.random.default_rng(0).normal(size=(1, 10 * block)).astype(np.float32)
    signal[:, :block] = 0
    gains = np.log(np.abs(scipy.signal.freqz(1, poles, bank.frequencies, fs=8000)[1]))
    gains = tf.constant(np.tile(gains, [10, 1]), tf.float32)
    spectrum = bank.minimum_phase(bank.zero_phase(signal, gains), gains)
    found = bank.join(*spectrum, tf.shape(signal), portable=portable).numpy()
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


@pytest.mark.parametrize("hertz", [0.0, 90.0, 240.0])
def test_bursts_have_unit_power_and_are_silent_most_of_the_time(hertz):
    f0 = np.full((1, 4000), hertz, np.float32)
    phase = (np.arange(4000)[None] * hertz * FEATURES.frame_seconds % 1).astype(np.float32)
    noise = tf.random.stateless_normal([1, 4000, FEATURES.hop], (1, 2))
    made = bursts(cycles(f0, phase, FEATURES), f0, noise, FEATURES.sample_rate).numpy()
    assert np.mean(made**2) == pytest.approx(1, abs=0.05)
    assert np.mean(made == 0) > 0.6


def test_mixed_phase_lowers_the_peaks_and_keeps_the_spectrum():
    mel, f0 = log_mel(AUDIO, FEATURES)[None], track_pitch(AUDIO, FEATURES)[None]
    plain, mixed = (
        tiny_model("source-filter", changes={"points": 60, "mixed_phase": on}).infer(mel, f0)
        for on in (False, True)
    )
    plain, mixed = plain["audio"][0].numpy(), mixed["audio"][0].numpy()
    assert np.abs(mixed).max() < 0.95 * np.abs(plain).max()
    assert np.median(np.abs(log_mel(mixed, FEATURES) - log_mel(plain, FEATURES))) < 0.1
