"""`segment` with real recognisers, on a real speaker's clips joined into a noisy M4A."""

import json
import sys

import pytest
from support.hub import require_recognizers

from benchmarks.segment import build, score, words
from tensorflow_tts import InputError
from tensorflow_tts.audio.recognition import open_recognizer
from tensorflow_tts.corpus import segment
from tensorflow_tts.evaluation.word_errors import word_errors

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def memo(shared, tmp_path_factory):
    require_recognizers()
    folder = tmp_path_factory.mktemp("memo")
    build(shared / "data/real/kathleen_test", folder, minutes=0.5, seed=2, snr=25)
    return folder / "memo.m4a"


def test_with_its_text_no_clip_is_wrong_or_cut_inside_a_word(memo, tmp_path):
    had_torch = "torch" in sys.modules
    result = segment(memo, tmp_path)
    counts = score(memo.parent, tmp_path)
    assert counts["wrong"] == counts["cuts_in_sound"] == 0
    assert counts["recovered"] >= counts["takes"] - 1
    assert {"retake", "misread", "not_read"} <= {each.reason for each in result.left_out}
    assert ("torch" in sys.modules) == had_torch


def test_without_text_whisper_finds_the_language_and_times_its_words(memo, tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORFLOW_TTS_WHISPER", "openai/whisper-tiny")
    (tmp_path / "memo.m4a").write_bytes(memo.read_bytes())
    result = segment(tmp_path / "memo.m4a", tmp_path / "corpus")
    takes = json.loads((memo.parent / "truth.json").read_text())
    errors = total = 0
    for clip in result.clips:
        inside = [t for t in takes if t["start"] < clip.end and t["end"] > clip.start]
        inside = [take for take in inside if take["kind"] != "skipped"]
        if all("said" in take for take in inside):
            said = words(" ".join(take["said"] for take in inside))
            errors, total = errors + word_errors(said, words(clip.text)), total + len(said)
    assert result.language == "en" and total > 30 and errors < 0.2 * total


def test_a_folder_without_a_model_is_named(memo, tmp_path):
    with (
        pytest.raises(InputError, match="Cannot load the rec"),
        open_recognizer("en", str(tmp_path)),
    ):
        pass
