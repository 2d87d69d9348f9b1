import io

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import write_audio

from tensorflow_tts.audio.reading import AudioError, read_audio, read_recording


def tone(rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)


def encoded(kind):
    data = io.BytesIO()
    soundfile.write(data, tone(8000, 0.1), 8000, format=kind)
    return data.getvalue()


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 96000])
def test_any_rate_gives_the_same_tone(tmp_path, rate):
    audio = read_audio(write_audio(tmp_path / "a.wav", tone(rate), rate), 22050)
    assert audio.dtype == np.float32
    np.testing.assert_allclose(audio[500:-500], tone(22050)[500:-500], atol=1e-3)


def test_resampling_stays_within_full_scale(tmp_path):
    audio = read_audio(write_audio(tmp_path / "a.wav", np.sign(tone(48000)), 48000), 22050)
    assert np.abs(audio).max() == 1
    assert np.mean(np.abs(audio) == 1) < 0.01


def test_different_channels_are_averaged(tmp_path):
    channels = np.random.default_rng(0).uniform(-0.5, 0.5, (4000, 3))
    path = write_audio(tmp_path / "a.wav", channels, subtype="FLOAT")
    np.testing.assert_allclose(read_audio(path, 22050), channels.mean(axis=1), atol=1e-6)


@settings(max_examples=200)
@given(
    original=st.sampled_from([encoded(kind) for kind in ("WAV", "FLAC", "AIFF", "MP3")]),
    changes=st.dictionaries(st.integers(0, 80), st.integers(0, 255), max_size=4),
    length=st.none() | st.integers(0, 300),
)
def test_a_damaged_file_gives_samples_or_our_own_error(tmp_path_factory, original, changes, length):
    path = tmp_path_factory.getbasetemp() / "damaged.wav"
    path.write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(original[:length])))
    try:
        samples = read_recording(path, max_seconds=5).samples
    except AudioError as error:
        assert path.name in str(error)
    else:
        assert samples.ndim == 1
        assert np.abs(samples).max() <= 1
