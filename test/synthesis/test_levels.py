"""No voice clips, and no join clicks."""

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from support.backends import FEATURES, HoldVocoder, IdAcoustic

from tensorflow_tts import Voice
from tensorflow_tts.synthesis.mastering import master
from tensorflow_tts.synthesis.speech import Speech

RATE = 22050
MINUS_1_DBFS = 10 ** (-1 / 20)
TEXT = "A first sentence that is long enough to come in several chunks. And another."


def mastered(audio, cuts=()):
    chunks = np.split(audio.astype(np.float32), sorted(cuts))
    return np.concatenate(list(master([each for each in chunks if len(each)], len(audio), RATE)))


def tone(hertz, seconds=1.0):
    return np.cos(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


@pytest.mark.parametrize("vocoder", [HoldVocoder(gain=2), HoldVocoder(gain=-50), None])
def test_a_loud_voice_stays_below_full_scale_streamed_or_not(vocoder):
    voice = Voice(IdAcoustic(), vocoder)
    whole = voice.synthesize(TEXT).audio
    assert 0.5 < np.abs(whole).max() < MINUS_1_DBFS
    np.testing.assert_array_equal(np.concatenate([c.audio for c in voice.stream(TEXT)]), whole)


def test_a_sentence_rises_from_silence_and_returns_to_it():
    speech = Voice(IdAcoustic(), HoldVocoder(gain=5)).synthesize("One. Two.")
    audio = np.pad(speech.audio, 1)
    silent = audio == 0
    assert silent.sum() > 0.2 * FEATURES.sample_rate
    assert np.abs(np.diff(audio))[silent[:-1] | silent[1:]].max() < 1e-3


@settings(max_examples=60)
@given(st.integers(1, 4000), st.lists(st.integers(0, 4000), max_size=8), st.floats(0.01, 100))
def test_the_result_does_not_depend_on_the_chunks(length, cuts, gain):
    random = np.random.default_rng(length)
    audio = gain * np.cumsum(random.normal(size=length)) * random.random(length) ** 20
    whole = mastered(audio)
    assert len(whole) == length and np.abs(whole).max() < 0.71
    np.testing.assert_array_equal(mastered(audio, cuts), whole)


def test_audio_away_from_peaks_and_edges_is_untouched():
    audio = (0.5 * tone(100)).astype(np.float32)
    audio[11000] = 3
    changed = np.flatnonzero(mastered(audio) != audio)
    assert all(
        min(i, RATE - i) < 0.006 * RATE or -0.01 < (i - 11000) / RATE < 0.03 for i in changed
    )


@pytest.mark.parametrize("hertz", [60, 110, 440])
def test_a_loud_tone_is_turned_down_without_distortion(hertz):
    source = 2 * tone(hertz)
    source, found = source[2000:-2000], mastered(source)[2000:-2000]
    error = found - source * (found @ source) / (source @ source)
    assert 20 * np.log10(error.std() / found.std()) < -60


def test_only_a_few_milliseconds_are_held_back():
    first = next(master([np.ones(2000, np.float32)] * 2, 4000, RATE))
    assert 2000 - len(first) < 0.016 * RATE


@pytest.mark.parametrize("speaker", ["female", "female-2", "male", "male-2"])
@pytest.mark.parametrize("count", [4, pytest.param(40, marks=pytest.mark.slow)])
def test_the_bundled_voice_stays_below_full_scale_in_every_format(shared, tmp_path, speaker, count):
    voice = Voice.load()
    sentences = (shared / "data" / "sentences_dev.txt").read_text("utf-8").splitlines()[:count]
    clips = [voice.synthesize(sentence, speaker=speaker).audio for sentence in sentences]
    assert max(np.abs(clip[[0, -1]]).max() for clip in clips) < 1e-4
    for name in ("a.wav", "a.mp3", "a.ogg"):
        Speech(np.concatenate(clips), voice.sample_rate).save(tmp_path / name)
        assert np.abs(soundfile.read(tmp_path / name)[0]).max() < MINUS_1_DBFS
