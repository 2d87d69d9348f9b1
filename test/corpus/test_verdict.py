"""What `check` concludes of real recordings, as they are and after they are spoiled."""

import numpy as np
import pytest
import soundfile
from support.checking import run, write_lines
from support.corpora import RATE, make_corpus, write_audio

from tensorflow_tts.audio.resampling import resample


@pytest.fixture
def spoiled(shared, tmp_path):
    """Checks twelve real clips, after passing each one's audio and index through a function."""
    source = shared / "data/real/kathleen"
    lines = (source / "metadata.csv").read_text("utf-8").splitlines()[:12]

    def spoil(change):
        write_lines(tmp_path, lines)
        for index, name in enumerate(line.partition("|")[0] for line in lines):
            audio, _ = soundfile.read(source / f"wavs/{name}.flac", dtype="float32")
            write_audio(tmp_path / f"wavs/{name}.wav", change(audio, index))
        return run(tmp_path)

    return spoil


def faults(report):
    """Return the grades below good, apart from those that any small corpus gets."""
    passed_over = ("Amount", "Coverage", "Transcripts")
    found = (each for each in report.findings if each.topic not in passed_over)
    return {each.topic: each.grade for each in found if each.grade != "good"}


def with_background(audio, background, snr=15):
    return audio + background * audio.std() / background.std() * 10 ** (-snr / 20)


def hiss(audio, index):
    return with_background(audio, np.random.default_rng(index).normal(size=len(audio)))


def hum(audio, _):
    return with_background(audio, np.sin(2 * np.pi * 50 * np.arange(len(audio)) / RATE), 12)


def telephone(audio, _):
    return resample(resample(audio, RATE, 8000), 8000, RATE)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda audio, _: audio, {}),
        (hiss, {"Background": "poor"}),
        (hum, {"Background": "poor"}),
        (telephone, {"Bandwidth": "poor"}),
        (lambda audio, index: audio / (1, 4)[index % 2], {"Loudness": "fair"}),
        (lambda audio, _: (audio * 20).clip(-1, 1), {"Peaks": "poor"}),
    ],
)
def test_each_fault_is_reported_as_itself(spoiled, change, expected):
    report = spoiled(change)
    assert faults(report) == expected
    assert all(topic.lower() in report.verdict for topic in expected if expected[topic] == "poor")


def test_single_faulty_clips_are_named(spoiled):
    changes = {2: hiss, 5: lambda audio, _: audio / 8, 7: lambda audio, _: np.tile(audio, 3)}
    report = spoiled(lambda audio, index: changes.get(index, lambda *_: audio)(audio, index))
    ids = [clip.id for clip in report.kept]
    found = {ids.index(suspect.id): suspect.reason for suspect in report.suspects}
    assert found == {2: "noisy", 5: "odd_level", 7: "odd_pace"}


def test_a_small_corpus_is_told_its_minutes_and_its_missing_sounds(tmp_path):
    report = run(make_corpus(tmp_path, 12))
    findings = {finding.topic: finding for finding in report.findings}
    assert report.grade == findings["Amount"].grade == "poor"
    assert "about 10 minutes" in findings["Amount"].text
    assert 'ZH as in "measure"' in findings["Coverage"].text
    assert "SH as" not in findings["Coverage"].text
    assert findings["Transcripts"].grade == "unchecked"
    assert str(report).endswith(report.verdict)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("ljspeech_32", "en"),
        ("real/kathleen", "en"),
        ("real/librispeech_7367", "en"),
        ("real/flemishguy", "nl"),
    ],
)
def test_clean_corpora_will_do(shared, name, language):
    report = run(shared / "data" / name, language=language)
    assert report.verdict.startswith("This corpus will do")
    assert set(faults(report)) <= {"Loudness"}
    assert len(report.suspects) < 0.02 * len(report.kept)
