import numpy as np
import pytest

from tensorflow_tts.audio.denoising import denoise


def syllables(rate):
    """Return two seconds of harmonic bursts, and where the pauses between them lie."""
    time = np.arange(2 * rate) / rate
    phase = 2 * np.pi * (150 * time + 15 * time**2)
    envelope = np.sin(2 * np.pi * 1.5 * time)
    voice = sum(np.sin(n * phase) / n for n in range(1, 12)) * envelope.clip(0) ** 2
    return (0.2 * voice).astype(np.float32), envelope < -0.5


def decibels(audio):
    return 10 * np.log10(np.mean(audio**2))


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
@pytest.mark.parametrize("kind", ["hiss", "hum"])
def test_the_background_falls_and_the_result_is_nearer_to_the_clean_speech(rate, kind):
    clean, pauses = syllables(rate)
    hum = 2**0.5 * np.sin(2 * np.pi * 60 * np.arange(len(clean)) / rate)
    noise = 0.01 * (hum if kind == "hum" else np.random.default_rng(0).normal(size=len(clean)))
    result = denoise((clean + noise).astype(np.float32), rate)
    assert result.dtype == np.float32
    assert decibels(result[pauses]) < decibels(noise) - 15
    assert decibels(result - clean) < decibels(noise) - 3


def test_a_clean_clip_is_left_as_it_is():
    clean = syllables(22050)[0] + np.random.default_rng(0).normal(0, 1e-4, 44100).astype("f")
    np.testing.assert_array_equal(denoise(clean, 22050), clean)


def test_digital_silence_around_a_clip_does_not_hide_its_noise():
    clean, pauses = syllables(22050)
    noise = np.random.default_rng(0).normal(0, 0.01, len(clean)).astype("f")
    result = denoise(np.pad(clean + noise, 11025), 22050)[11025:-11025]
    assert decibels(result[pauses]) < decibels(noise) - 15


@pytest.mark.parametrize("length", [1, 255, 1024, 3001])
@pytest.mark.parametrize("level", [0, 0.1])
def test_any_length_gives_as_many_finite_samples(length, level):
    audio = np.random.default_rng(0).normal(0, level, length).astype("f")
    result = denoise(audio, 22050)
    assert result.shape == audio.shape and np.isfinite(result).all()
