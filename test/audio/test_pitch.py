import numpy as np
import pytest

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.spectra import log_mel


def vowel(f0, rate, lowest_harmonic=1):
    """Harmonics of a pitch given for each sample, under a strong formant at 650 Hz."""
    phase = 2 * np.pi * np.cumsum(f0) / rate
    audio = sum(
        (1 + 5 / (1 + ((k * f0 - 650) / 80) ** 2)) / k * np.sin(k * phase)
        for k in range(lowest_harmonic, int(3000 / f0.max()))
    )
    return (0.3 * audio / np.abs(audio).max()).astype(np.float32)


def errors(audio, f0, features):
    """Relative errors at the frames' centres, away from both ends."""
    pitch = track_pitch(audio, features)
    centres = np.arange(len(pitch)) * features.hop + features.hop // 2 * (
        features.padding == "same"
    )
    return pitch[4:-4] / f0[centres[4:-4]] - 1


def noise(samples, level):
    return np.random.default_rng(0).normal(0, level, samples).astype(np.float32)


@pytest.mark.parametrize(("rate", "hop"), [(8000, 80), (16000, 256), (22050, 256), (48000, 600)])
@pytest.mark.parametrize(("first", "last"), [(55, 110), (170, 80), (160, 380), (800, 300)])
def test_glides_of_deep_to_childlike_voices(rate, hop, first, last):
    f0 = np.geomspace(first, last, rate)
    features = Features(sample_rate=rate, hop=hop, fmax=4000)
    assert np.abs(errors(vowel(f0, rate) + noise(rate, 0.01), f0, features)).max() < 0.02


@pytest.mark.parametrize("centre", [100, 220])
def test_lively_intonation_with_no_fundamental(centre):
    f0 = centre * 2 ** (0.25 * np.sin(2 * np.pi * 2 * np.arange(22050) / 22050))
    assert np.abs(errors(vowel(f0, 22050, lowest_harmonic=2), f0, Features())).max() < 0.03


@pytest.mark.parametrize("padding", ["same", "center"])
def test_frames_are_centred_as_the_mel_frames_are(padding):
    # Half a hop early or late would bias this glide by 1%.
    f0 = np.geomspace(150, 360, 11025)
    assert abs(errors(vowel(f0, 22050), f0, Features(padding=padding)).mean()) < 0.003


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-3, 0), (1, 0.3)])
def test_voicing_follows_the_vowels_at_any_level(gain, offset):
    span = 30 * 256
    voiced = vowel(np.full(span, 120.0), 22050)
    hum = 0.001 * np.sin(2 * np.pi * 60 * np.arange(span) / 22050)
    audio = np.concatenate([hum, voiced, noise(span, 0.1), voiced, np.zeros(span)])
    found = track_pitch((audio * gain + offset).astype(np.float32), Features()) > 0
    assert not found[0]
    np.testing.assert_allclose(np.flatnonzero(np.diff(found)) + 1, [30, 60, 90, 120], atol=3)


@pytest.mark.parametrize("level", [0, 0.1])
@pytest.mark.parametrize("samples", [0, 1, 256, 700, 22050])
@pytest.mark.parametrize("padding", ["same", "center"])
def test_noise_and_silence_give_one_zero_for_each_mel_frame(level, samples, padding):
    audio, features = noise(samples, level), Features(padding=padding)
    pitch = track_pitch(audio, features)
    assert pitch.dtype == np.float32
    np.testing.assert_array_equal(pitch, np.zeros(len(log_mel(audio, features))))
