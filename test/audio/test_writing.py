import io
import wave

import numpy as np
import pytest
import soundfile

from tensorflow_tts.audio import writing
from tensorflow_tts.audio.writing import audio_writer
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.ownership import is_our_audio
from tensorflow_tts.synthesis.speech import Speech

TONE = (0.5 * np.sin(2 * np.pi * 440 * np.arange(44100) / 22050)).astype(np.float32)


@pytest.mark.parametrize(
    ("name", "kind", "error"),
    [
        ("a.wav", "WAV", 2e-5),
        ("é 声.FLAC", "FLAC", 2e-5),
        ("a.ogg", "OGG", 0.02),
        ("a.mp3", "MP3", 0.02),
    ],
)
def test_the_extension_chooses_the_format(tmp_path, name, kind, error):
    path = tmp_path / "new" / name
    with audio_writer(path, 22050) as write:
        write(TONE[:100])
        write(TONE[100:])
    audio, rate = soundfile.read(path)
    assert (soundfile.info(path).format, rate, len(audio)) == (kind, 22050, len(TONE))
    assert np.abs(audio - TONE).mean() < error
    assert is_our_audio(path)


@pytest.mark.parametrize("format", ["wav", "FLAC", ".ogg", "mp3"])
def test_a_file_object_gets_the_audio_of_a_file(format):
    file = io.BytesIO()
    file.write(b"before")
    Speech(TONE, 22050).save(file, format=format)
    assert file.getvalue().startswith(b"before")
    with soundfile.SoundFile(io.BytesIO(file.getvalue()[6:])) as audio:
        assert audio.format == format.strip(".").upper()
        assert np.abs(audio.read() - TONE).mean() < 0.02


@pytest.mark.parametrize(
    ("file", "format", "message"),
    [
        (io.BytesIO(), None, 'format="wav"'),
        (io.BytesIO(), "m4a", r"\.wav, \.flac"),
        (io.StringIO(), "wav", '"wb"'),
        (None, "wav", "Give a path"),
    ],
)
def test_a_wrong_file_object_or_format_is_refused(file, format, message):
    with pytest.raises(InputError, match=message):
        Speech(TONE, 22050).save(file, format=format)


def test_a_wav_keeps_the_plain_header(tmp_path):
    Speech(TONE, 22050).save(tmp_path / "a.wav")
    samples = np.frombuffer((tmp_path / "a.wav").read_bytes(), "<i2", len(TONE), offset=44)
    np.testing.assert_allclose(samples / 32768, TONE, atol=2e-5)


def test_peaks_never_wrap(tmp_path):
    with audio_writer(tmp_path / "a.wav", 8000) as write:
        write(np.array([1.0, 1.01, np.inf, -1.0, -7.0, np.nan, 0.5], np.float32))
    with wave.open(str(tmp_path / "a.wav")) as file:
        samples = np.frombuffer(file.readframes(99), "<i2").tolist()
    assert samples == [32767, 32767, 32767, -32768, -32768, 0, 16384]


def test_a_failure_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), audio_writer(path, 8000) as write:
        write(TONE)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


def test_a_wav_past_its_limit_becomes_rf64(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_MAX_WAV_SAMPLES", 25000)
    with audio_writer(tmp_path / "a.wav", 22050) as write:
        for block in np.array_split(TONE, 4):
            write(block)
    assert soundfile.info(tmp_path / "a.wav").format == "RF64" and is_our_audio(tmp_path / "a.wav")
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], TONE, atol=2e-5)


@pytest.mark.parametrize(("name", "message"), [("a.m4a", r"\.wav, \.flac"), ("a.mp3", "20000 Hz")])
def test_what_cannot_be_written_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message), audio_writer(tmp_path / name, 20000):
        pass
    assert not any(tmp_path.iterdir())
