import io
import struct
import sys

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import write_audio

from tensorflow_tts.audio.reading import AudioError, LongRecording, read_audio, read_recording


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


def chirp(rate, seconds=2):
    """A rising tone, which unlike a steady one shows any shift in time."""
    times = np.arange(rate * seconds) / rate
    return (0.4 * np.sin(2 * np.pi * (200 + 100 * times) * times)).astype(np.float32)


def write_with_ffmpeg(path, kind, codec, options=None, *, audio=True, video_seconds=0, rate=48000):
    with av.open(str(path), "w", format=kind, options=options) as container:
        sources = []
        if video_seconds:
            picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            track = container.add_stream("mpeg4", rate=5, width=16, height=16)
            sources.append((track, [picture] * 5 * video_seconds))
        if audio:
            frame = av.AudioFrame.from_ndarray(chirp(rate)[None], "flt", "mono")
            frame.rate, frame.pts = rate, 0
            track = container.add_stream(codec, rate=rate, layout="mono", bit_rate=96000)
            sources.append((track, [frame]))
        for track, frames in sources:
            for number, frame in enumerate(frames):
                frame.pts = number
                container.mux(track.encode(frame))
            container.mux(track.encode())
    return path


def reason(path, max_seconds=10):
    with pytest.raises(AudioError, match=path.name) as caught:
        read_recording(path, max_seconds=max_seconds)
    return caught.value.reason


@pytest.mark.parametrize(
    ("kind", "codec", "options", "video_seconds"),
    [
        ("ipod", "aac", {}, 0),
        ("ipod", "alac", {}, 0),
        ("webm", "libopus", {}, 0),
        ("webm", "libopus", {"live": "1"}, 0),
        ("mp4", "aac", {}, 4),
        ("matroska", "flac", {}, 4),
        ("mp3", "libmp3lame", {}, 0),
    ],
    ids=["M4A", "lossless M4A", "WebM", "streamed WebM", "MP4 video", "MKV video", "MP3"],
)
def test_compressed_audio_has_no_encoder_delay(tmp_path, kind, codec, options, video_seconds):
    path = write_with_ffmpeg(tmp_path / "a", kind, codec, options, video_seconds=video_seconds)
    audio, expected = read_audio(path, 48000), chirp(48000)
    assert 0 <= len(audio) - len(expected) < 1024
    assert np.std(audio[: len(expected)] - expected) < 0.1 * expected.std()


@pytest.mark.parametrize(("kind", "codec"), [("adts", "aac"), ("asf", "wmav2")])
def test_streams_that_state_no_delay_keep_their_sound(tmp_path, kind, codec):
    audio = read_audio(write_with_ffmpeg(tmp_path / "a", kind, codec), 48000)
    assert len(audio) / 48000 == pytest.approx(2, abs=0.06)
    assert audio.std() == pytest.approx(chirp(48000).std(), rel=0.05)


@pytest.mark.parametrize("kind", ["WAV", "FLAC"])
@pytest.mark.parametrize("bits", [16, 24])
def test_lossless_samples_are_exact(tmp_path, kind, bits):
    full_scale = 2 ** (bits - 1)
    samples = np.random.default_rng(0).integers(-full_scale, full_scale, 9000, dtype=np.int32)
    soundfile.write(tmp_path / "a", samples << (32 - bits), 8000, f"PCM_{bits}", format=kind)
    np.testing.assert_array_equal(read_audio(tmp_path / "a", 8000), samples / full_scale)


def test_an_mp3_is_read_to_its_end_whatever_its_header_says(tmp_path):
    # Loud noise and then silence: a length estimated from the first frame is far too short.
    audio = np.pad(np.random.default_rng(0).uniform(-0.5, 0.5, 8000), (0, 80000))
    data = write_audio(tmp_path / "a.mp3", audio, 44100, format="MP3").read_bytes()
    headerless = data[data.index(b"\xff\xfb", 100) :]
    tagged = data + b"APETAGEX" + bytes(3000) + b"TAGCaf\xe9".ljust(128, b"\0")
    with_cover = b"ID3\3\0\0\1\0\0\0" + bytes(2**21) + headerless
    for content, copies in ((headerless, 1), (tagged, 1), (with_cover, 1), (data + data, 2)):
        (tmp_path / "b.mp3").write_bytes(content)
        assert 0 <= len(read_audio(tmp_path / "b.mp3", 44100)) - copies * len(audio) < 4000


@pytest.mark.parametrize(
    ("kind", "codec", "options"),
    [
        ("ipod", "aac", {"movflags": "faststart"}),
        ("webm", "libopus", {}),
        ("ogg", "libopus", {"page_duration": "100000"}),
        ("w64", "pcm_s16le", {}),
        ("au", "pcm_s16be", {}),
    ],
)
def test_a_truncated_file_is_named(tmp_path, kind, codec, options):
    path = write_with_ffmpeg(tmp_path / "clip", kind, codec, options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert reason(path) == "audio_truncated"


def test_a_truncated_wav_with_long_tags_is_named(tmp_path):
    data, tags = encoded("WAV"), b"INFO" + (b"ICMT\x64\0\0\0" + b"x" * 99 + b"\0") * 30
    body = data[8:36] + b"LIST" + struct.pack("<I", len(tags)) + tags + data[36:]
    whole, path = b"RIFF" + struct.pack("<I", len(body)) + body, tmp_path / "clip.wav"
    path.write_bytes(whole)
    assert len(read_audio(path, 8000)) == 800
    path.write_bytes(whole[:-400])
    assert reason(path) == "audio_truncated"


def test_a_tag_after_an_empty_wav_is_not_sound(tmp_path):
    body = encoded("WAV")[8:40] + bytes(4) + b"LIST\x12\0\0\0INFOINAM\x06\0\0\0name\0\0"
    (tmp_path / "clip.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert reason(tmp_path / "clip.wav") == "audio_empty"


def test_other_faults_in_files_for_ffmpeg_are_named(tmp_path):
    silent_film = write_with_ffmpeg(tmp_path / "film", "mp4", None, audio=False, video_seconds=1)
    assert reason(silent_film) == "audio_unreadable"
    assert reason(write_with_ffmpeg(tmp_path / "long", "ipod", "aac"), 1) == "too_long"
    parts = [write_with_ffmpeg(tmp_path / f"{r}", "adts", "aac", rate=r) for r in (48000, 24000)]
    (tmp_path / "joined").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert reason(tmp_path / "joined") == "audio_unreadable"


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".flac", ".aac", ".ac3", ".m4a"])
def test_a_web_page_is_shown_whatever_its_extension(tmp_path, suffix):
    (tmp_path / f"clip{suffix}").write_text("<!DOCTYPE html><title>404</title>" * 40)
    with pytest.raises(AudioError, match="begins '<!DOCTYPE html"):
        read_audio(tmp_path / f"clip{suffix}", 8000)


def test_a_playlist_does_not_open_other_files(tmp_path):
    write_audio(tmp_path / "other.wav", tone(8000), 8000)
    (tmp_path / "clip.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    assert reason(tmp_path / "clip.wav") == "audio_unreadable"


def test_without_ffmpeg_only_its_formats_are_refused(tmp_path, monkeypatch):
    m4a = write_with_ffmpeg(tmp_path / "a.m4a", "ipod", "aac")
    monkeypatch.setitem(sys.modules, "av", None)
    for kind in ("WAV", "FLAC", "OGG", "MP3"):
        (tmp_path / "a").write_bytes(encoded(kind))
        assert len(read_audio(tmp_path / "a", 8000)) == 800
    with pytest.raises(AudioError, match="pip install av"):
        read_audio(m4a, 8000)


@pytest.mark.parametrize("kind", ["WAV", "MP3", "M4A"])
def test_a_long_recording_read_in_blocks_equals_the_whole(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("tensorflow_tts.audio.reading._BLOCK_SIZE", 5000)
    # Its channels cancel, and only its end is too loud.
    audio = np.outer(chirp(48000) * np.linspace(0.1, 4, 96000), [1, -0.9])
    if kind == "M4A":
        path = write_with_ffmpeg(tmp_path / "a", "ipod", "aac")
    elif kind == "MP3":
        path = write_audio(tmp_path / "a.mp3", audio / 2, 48000, format=kind)
    else:
        path = write_audio(tmp_path / "a.wav", audio, 48000, subtype="FLOAT")
    whole = read_audio(path, 48000)
    with (tmp_path / "spool").open("w+b") as spool:
        recording = LongRecording(path, spool)
        assert recording.seconds == len(whole) / 48000
        np.testing.assert_allclose(recording.read(0.5, 9), whole[24000:], atol=2**-15)
