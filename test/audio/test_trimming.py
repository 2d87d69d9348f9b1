import numpy as np
import pytest

from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds


def clip(rate=16000, noise=1e-4):
    """Three seconds, with sound in the second one."""
    audio = np.random.default_rng(0).normal(0, noise, 3 * rate)
    audio[rate : 2 * rate] += 0.1 * np.sin(2 * np.pi * 220 * np.arange(rate) / rate)
    return audio.astype(np.float32)


def seconds(audio, rate=16000, **settings):
    return pytest.approx(
        np.divide(speech_bounds(audio, rate, TrimSettings(**settings)), rate), abs=0.011
    )


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-3, 0), (1, 0.2)])
def test_bounds_depend_on_neither_rate_nor_level_nor_offset(rate, gain, offset):
    assert seconds(clip(rate) * gain + offset, rate) == [0.92, 2.08]


def test_settings_move_the_bounds():
    noisy = clip(noise=2e-3)
    assert seconds(noisy) == [0, 3]
    assert seconds(noisy, threshold_db=20, margin_seconds=0) == [1, 2]
    assert seconds(clip(), margin_seconds=5) == [0, 3]
    assert seconds(clip(), enabled=False) == [0, 3]


def test_a_click_in_quiet_speech_does_not_set_the_level():
    audio = clip(noise=0) * 0.003
    audio[24000:24040] = 1
    assert seconds(audio) == [0.92, 2.08]


def test_a_weak_final_consonant_is_kept():
    audio = clip()
    audio[33600:35200] += np.random.default_rng(1).normal(0, 0.002, 1600)
    assert seconds(audio) == [0.92, 2.28]


@pytest.mark.parametrize("samples", [0, 5, 16000])
def test_a_clip_with_no_sound_is_kept_whole(samples):
    assert speech_bounds(np.zeros(samples, np.float32), 16000, TrimSettings()) == (0, samples)
