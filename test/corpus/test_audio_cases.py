"""One clip of a clean corpus, stored another way or damaged."""

import struct

import numpy as np
import pytest
import soundfile
from support.checking import CLEAN, TEXTS, assert_same, assert_skips, refusal, run, write_corpus
from support.corpora import RATE, speech, write_audio, write_file

from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.corpus.validation import validate_audio, validate_text
from tensorflow_tts.text.frontends import make_frontend

TEXT = TEXTS[1]
AUDIO = speech(TEXT)
M4A = b"\0\0\0\x20ftypM4A \0\0\0\0" + bytes(200)


@pytest.fixture
def clip(corpus):
    return corpus / "wavs/clip001.wav"


def usable(corpus):
    """Require that all rows are kept, and return what `preprocess` gets for the changed one."""
    row, _ = assert_same(corpus).clips[1]
    settings = PrepareSettings()
    return validate_audio(row, validate_text(row, make_frontend(settings.text)), settings)


def error_db(audio):
    return 10 * np.log10(np.mean((audio - AUDIO) ** 2) / np.mean(AUDIO**2))


def set_data_length(path, length):
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = struct.pack("<I", length)
    path.write_bytes(data)


EXACT = {
    "equal channels": (np.stack([AUDIO, AUDIO], 1), {}),
    "one silent channel": (np.stack([0 * AUDIO, AUDIO], 1), {}),
    "opposite phase": (np.stack([AUDIO, -AUDIO], 1), {}),
    "24-bit": (AUDIO, {"subtype": "PCM_24"}),
    "32-bit": (AUDIO, {"subtype": "PCM_32"}),
    "extensible": (AUDIO, {"format": "WAVEX"}),
    "float": (AUDIO, {"subtype": "FLOAT"}),
    "double": (AUDIO, {"subtype": "DOUBLE"}),
    "integer range": (AUDIO * 32768, {"subtype": "FLOAT"}),
    "FLAC named .wav": (AUDIO, {"format": "FLAC"}),
    "AIFF named .wav": (AUDIO, {"format": "AIFF"}),
}


@pytest.mark.parametrize(("audio", "options"), EXACT.values(), ids=EXACT)
def test_other_lossless_forms_give_the_same_samples(corpus, clip, audio, options):
    write_audio(clip, audio, **options)
    np.testing.assert_array_equal(usable(corpus).audio, AUDIO)


def test_tag_chunks_are_not_read_as_audio(corpus, clip):
    data, tag = clip.read_bytes(), b"LIST\x11\0\0\0INFOINAM\x05\0\0\0name\0\0"
    body = data[8:36] + tag + data[36:] + tag
    clip.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    np.testing.assert_array_equal(usable(corpus).audio, AUDIO)


def test_eight_bit_audio_has_no_offset(corpus, clip):
    write_audio(clip, AUDIO, subtype="PCM_U8")
    audio = usable(corpus).audio
    assert abs(audio.mean()) < 1e-4
    assert error_db(audio) < -30


def test_samples_above_one_are_rescaled(corpus, clip, log):
    write_audio(clip, AUDIO * 2.4, subtype="FLOAT")
    np.testing.assert_allclose(usable(corpus).audio, AUDIO * 2, atol=1e-6)
    assert "Rescaled" in log.text


@pytest.mark.parametrize("rate", [44100, 48000])
def test_higher_rates_are_resampled(corpus, clip, rate):
    bounds = usable(corpus).bounds
    write_audio(clip, speech(TEXT, rate), rate)
    found = usable(corpus)
    assert error_db(found.audio) < -20
    np.testing.assert_allclose(found.bounds, bounds, atol=256)


def test_a_lower_rate_warns_once(corpus):
    for name, text in CLEAN[:3]:
        write_audio(corpus / f"wavs/{name}.wav", speech(text, 16000), 16000)
    (warning,) = assert_same(corpus).warnings
    assert "above 8000 Hz, is empty" in warning
    assert len(usable(corpus).audio) == len(AUDIO)


@pytest.mark.parametrize("name", ["clip001.flac", "clip001.WAV", "CLIP001.Flac"])
def test_extension_and_case_do_not_matter(corpus, clip, name):
    clip.unlink()
    write_audio(clip.with_name(name), AUDIO)
    assert_same(corpus)


@pytest.mark.parametrize(("suffix", "kind"), [(".mp3", "MP3"), (".ogg", "OGG"), (".wav", "MP3")])
def test_lossy_formats_are_read(corpus, clip, suffix, kind):
    clip.unlink()
    write_audio(clip.with_suffix(suffix), AUDIO, format=kind)
    assert error_db(usable(corpus).audio) < -10


def test_wav_comes_before_mp3(corpus, clip, log):
    write_audio(clip.with_suffix(".mp3"), speech(TEXTS[0]))
    np.testing.assert_array_equal(usable(corpus).audio, AUDIO)
    assert "no transcript" not in log.text


def test_an_undecodable_format_is_named(corpus, clip):
    clip.unlink()
    write_file(clip.with_suffix(".m4a"), M4A)
    assert "M4A" in assert_skips(corpus, 1, "audio_unreadable")
    for path in clip.parent.iterdir():
        path.write_bytes(M4A)
    assert "M4A" in refusal(corpus)


@pytest.mark.parametrize("kind", ["WAV", "WAVEX", "RF64", "AIFF", "FLAC", "OGG", "MP3"])
@pytest.mark.parametrize("share", [0.6, 0.97])
def test_a_truncated_file_is_skipped(corpus, clip, kind, share):
    data = write_audio(clip, AUDIO, format=kind).read_bytes()
    clip.write_bytes(data[: int(len(data) * share)])
    assert_skips(corpus, 1, "audio_truncated")


@pytest.mark.parametrize("length", [0, 0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000])
def test_a_placeholder_length_is_ignored(corpus, clip, length):
    set_data_length(clip, length)
    np.testing.assert_array_equal(usable(corpus).audio, AUDIO)


def test_flac_of_unknown_length(corpus, clip):
    data = bytearray(write_audio(clip, AUDIO, format="FLAC").read_bytes())
    data[22:26] = bytes(4)
    clip.write_bytes(data)
    np.testing.assert_array_equal(usable(corpus).audio, AUDIO)


FAULTS = {
    "no bytes": (b"", "audio_empty"),
    "no samples": (AUDIO[:0], "audio_empty"),
    "web page": (b"<!DOCTYPE html><title>404</title>", "audio_unreadable"),
    "pointer": (b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "audio_unreadable"),
    "silence": (0 * AUDIO, "audio_silent"),
    "constant": (0 * AUDIO + 0.2, "audio_silent"),
    "NaN": (np.append(AUDIO, np.nan), "audio_not_finite"),
    "infinite": (np.append(AUDIO, -np.inf), "audio_not_finite"),
    "shorter than a window": (AUDIO[5000:5500], "too_short"),
}


@pytest.mark.parametrize(("content", "reason"), FAULTS.values(), ids=FAULTS)
def test_unusable_audio_is_skipped_with_its_reason(corpus, clip, content, reason):
    if isinstance(content, bytes):
        clip.write_bytes(content)
    else:
        write_audio(clip, content, subtype="FLOAT")
    assert clip.name in assert_skips(corpus, 1, reason)


def test_a_broken_link_is_missing_audio(corpus, clip):
    clip.unlink()
    try:
        clip.symlink_to("nowhere.wav")
    except OSError:
        pytest.skip("links cannot be made here")
    assert_skips(corpus, 1, "audio_missing")


def test_silence_around_speech_is_trimmed(corpus, clip):
    write_audio(clip, np.pad(AUDIO, 8 * RATE))
    start, stop = usable(corpus).bounds
    assert 8 * RATE <= start < stop <= 8 * RATE + len(AUDIO)
    assert stop - start > len(AUDIO) - 0.3 * RATE


def test_a_few_samples_at_full_scale(corpus, clip):
    audio = AUDIO.copy()
    audio[9000:9005] = 1
    write_audio(clip, audio)
    assert assert_same(corpus).warnings == []


@pytest.mark.parametrize("level", [1.0, 0.5])
def test_heavy_clipping_gets_a_warning(corpus, clip, level):
    audio = np.clip(AUDIO * 10, -1, 1)
    write_audio(clip, audio * level)
    report = assert_same(corpus)
    share = report.clips[1][1].clipped
    assert share == pytest.approx(np.mean(abs(audio) == 1), rel=0.25)
    assert report.warnings[0].startswith(f"clipped: clip001 ({share:.1%} of samples)")


@pytest.mark.parametrize("level", [0.3, 0.995])
def test_a_steady_tone_is_neither_clipped_nor_silent(corpus, clip, level):
    write_audio(clip, level * np.sin(2 * np.pi * 220 * np.arange(2 * RATE) / RATE))
    assert assert_same(corpus).warnings == []


def test_a_long_clip_is_refused_from_its_header(corpus, clip, monkeypatch):
    set_data_length(clip, 2 * 600 * RATE)
    with clip.open("r+b") as file:
        file.truncate(44 + 2 * 600 * RATE)
    read, asked = soundfile.SoundFile.read, []

    def spy(self, frames, *args, **options):
        asked.append(frames)
        return read(self, frames, *args, **options)

    monkeypatch.setattr(soundfile.SoundFile, "read", spy)
    assert "lasts 600.0 s, and the limit is 40 s" in assert_skips(corpus, 1, "too_long")
    assert 0 < max(asked) < 5 * RATE


def test_shorter_than_a_vocoder_segment(tmp_path):
    write_corpus(tmp_path, [("hi", "Hi")])
    write_audio(tmp_path / "wavs/hi.wav", speech("Hi", silence=0, letter_seconds=0.1))
    assert [clip.seconds for clip in run(tmp_path).kept] == [0.2]
    assert "too_short" in refusal(tmp_path, min_seconds=0.5)


def test_whispered_speech_is_kept_whole(corpus, clip):
    write_audio(clip, np.random.default_rng(0).normal(0, 0.05, len(AUDIO)))
    assert usable(corpus).bounds == (0, len(AUDIO))


def test_very_quiet_speech_is_trimmed_alike(corpus, clip):
    bounds = usable(corpus).bounds
    write_audio(clip, AUDIO * 0.004)
    np.testing.assert_allclose(usable(corpus).bounds, bounds, atol=512)
