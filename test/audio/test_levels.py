"""Speech level, noise and bandwidth, against signals for which they are known."""

import numpy as np
import pytest
from support.corpora import SENTENCES, speech

from tensorflow_tts.audio.levels import measure_acoustics, set_speech_level, speech_level_db
from tensorflow_tts.audio.resampling import resample


def noise(samples, rms=0.1):
    return np.random.default_rng(0).normal(0, rms, samples).astype(np.float32)


def test_the_level_is_that_of_the_sound_without_pauses_or_an_offset():
    tone = (0.1 * 2**0.5 * np.sin(0.3 * np.arange(32000))).astype(np.float32)
    for audio in (tone, np.pad(tone, 48000), tone + 0.2):
        assert speech_level_db(audio, 16000) == pytest.approx(-20, abs=0.2)


def test_setting_a_level_stops_short_of_clipping():
    audio = speech(SENTENCES[0])
    assert speech_level_db(set_speech_level(audio / 30, 22050, -23), 22050) == pytest.approx(-23)
    assert np.abs(set_speech_level(audio, 22050, 0)).max() == pytest.approx(0.99)


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
@pytest.mark.parametrize("snr", [10, 25])
def test_steady_noise_is_measured_also_inside_digital_silence(rate, snr):
    audio = speech(SENTENCES[0], rate, silence=0.3)
    rms = 10 ** ((speech_level_db(audio, rate) - snr) / 20)
    hum = rms * 2**0.5 * np.sin(2 * np.pi * 100 * np.arange(len(audio)) / rate)
    for background in (noise(len(audio), rms), hum):
        mixed = np.pad(audio + background, rate - 9).astype(np.float32)
        assert measure_acoustics(mixed, rate).snr_db == pytest.approx(snr, abs=3)


@pytest.mark.parametrize("source", [8000, 16000, 44100])
def test_upsampling_does_not_widen_the_bandwidth(source):
    audio = resample(noise(source), source, 44100)
    assert measure_acoustics(audio, 44100).bandwidth_hz == pytest.approx(source / 2, rel=0.05)


@pytest.mark.parametrize("audio", [np.zeros(5, np.float32), np.ones(9999, np.float32), noise(3)])
def test_any_audio_gives_finite_measures(audio):
    for rate in (2000, 48000):
        assert np.isfinite(list(vars(measure_acoustics(audio, rate)).values())).all()
