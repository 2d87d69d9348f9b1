import json
import os
import shutil
import sys

import pytest
import soundfile
from support.corpora import make_corpus, write_file

from tensorflow_tts import InputError
from tensorflow_tts.audio import recognition
from tensorflow_tts.cli.main import main
from tensorflow_tts.evaluation import evaluate, perceptual
from tensorflow_tts.evaluation.scoring import LoadedModels
from tensorflow_tts.store.locating import BUNDLED
from tensorflow_tts.store.model import MODEL_FILES
from tensorflow_tts.synthesis import say
from tensorflow_tts.synthesis.loading import find_voice

TEXTS = ["The weather will be fine on Sunday.", "I have 3 apples."]


@pytest.fixture
def corpus(tmp_path):
    """What the bundled male speaker says, as if it had been recorded."""
    lines = write_file(tmp_path / "lines.txt", "\n".join(TEXTS))
    say(file=lines, out_dir=tmp_path / "male" / "wavs", speaker="male")
    rows = ["id|speaker|text\n"]
    rows += [
        f"{number:04}|male|{text}\n" for number, text in enumerate([*TEXTS, "No such file."], 1)
    ]
    write_file(tmp_path / "male" / "metadata.csv", "".join(rows))
    return tmp_path / "male"


def test_a_clips_own_speaker_is_nearer_than_another(corpus, tmp_path, caplog):
    own = evaluate(corpus=corpus, recognize=False, json=tmp_path / "scores.json")
    other = evaluate(corpus=corpus, speaker="female", recognize=False)
    assert own.distortion < 0.5 and own.pitch_error < 5 and own.duration_error < 0.01
    assert other.distortion > 3 and other.pitch_error > 500
    assert "Leaving out 0003" in caplog.text
    stored = json.loads((tmp_path / "scores.json").read_text())
    assert [each["text"] for each in stored["sentences"]] == TEXTS
    assert stored["size"] == sum(path.stat().st_size for path in BUNDLED.glob("tflite/*.tflite"))
    assert stored["word_error_rate"] is None


def test_a_vocoder_alone_resynthesises(corpus, tmp_path):
    scores = evaluate(BUNDLED / "vocoder", corpus=corpus, out_dir=tmp_path / "out", recognize=False)
    assert 0.1 < scores.distortion < 3 and scores.pitch_error < 50
    made, real = (
        soundfile.info(f / "0002.wav").frames for f in (tmp_path / "out", corpus / "wavs")
    )
    assert made == real
    with pytest.raises(InputError, match="holds the recordings"):
        evaluate(corpus=corpus, out_dir=corpus / "wavs")
    with pytest.raises(InputError, match="is a vocoder"):
        evaluate(BUNDLED / "vocoder", file=corpus / "metadata.csv")


def test_recordings_in_another_language_are_scored_without_word_errors(corpus, monkeypatch, caplog):
    monkeypatch.setattr(recognition, "is_installed", lambda: True)
    monkeypatch.delattr(recognition, "open_recognizer")
    monkeypatch.setattr(perceptual, "is_installed", lambda: False)
    caplog.set_level("INFO", "tensorflow_tts")
    write_file(corpus / "metadata.csv", "0001|Das Wetter ist heute sehr schön und nicht kalt.\n")
    scores = evaluate(BUNDLED / "vocoder", corpus=corpus)
    assert scores.distortion < 3 and "knows only English" in caplog.text


def test_without_the_extra_the_rest_is_scored(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(recognition, "is_installed", lambda: False)
    monkeypatch.setattr(perceptual, "is_installed", lambda: False)
    lines = write_file(tmp_path / "lines.txt", "Hello.\r\n\r\n...\r\nGoodbye.", "utf-16")
    assert main(["evaluate", "--file", str(lines)]) == 0
    printed = capsys.readouterr()
    assert printed.out.split()[:2] == ["Sentences", "2"] and "Word error" not in printed.out
    assert "[evaluate]" in printed.err and "cannot say: 3" in printed.err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("...", {}, "none of the sentences"),
        ("Hi.\n" + "word " * 300, {}, "line 2: over 1000 characters"),
        ("Hi.", {"corpus": "."}, "not both"),
        ("Hi.", {"json": "lines.txt"}, "another name"),
        ("Hi.", {"speaker": "nobody"}, "no speaker"),
    ],
)
def test_mistakes_are_refused(text, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        evaluate(file=write_file(tmp_path / "lines.txt", text), recognize=False, **options)


@pytest.mark.slow
def test_the_recogniser_understands_the_bundled_voice_and_lists_the_worst(tmp_path):
    if not recognition.is_installed():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the evaluate extra is absent")
    lines = write_file(tmp_path / "lines.txt", "\n".join([*TEXTS, "Xqzvth plorbniks."]))
    had_torch = "torch" in sys.modules
    scores = evaluate(file=lines)
    assert [each.words for each in scores.sentences] == [7, 4, 2]
    assert scores.sentences[0].word_errors + scores.sentences[1].word_errors <= 1
    assert "The worst sentences:\n3\n  said:  Xqzvth plorbniks." in scores.summary()
    assert ("torch" in sys.modules) == had_torch


def test_scores_may_lie_in_the_corpus_but_replace_none_of_it(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", 1)
    for _ in range(2):
        evaluate(corpus=corpus, json=corpus / "scores.json", recognize=False)
    with pytest.raises(InputError, match="would overwrite"):
        evaluate(corpus=corpus, json=corpus / "metadata.csv")


def test_a_models_size_leaves_out_what_does_not_speak(tmp_path, monkeypatch):
    monkeypatch.setattr("tensorflow_tts.evaluation.scoring.open_models", lambda *sources: None)
    model = tmp_path / "vocoder"
    model.mkdir()
    files = [shutil.copy(BUNDLED / "vocoder" / name, model) for name in MODEL_FILES]
    (model / "discriminator.safetensors").write_bytes(bytes(1000))
    assert LoadedModels(find_voice(model)).size == sum(map(os.path.getsize, files))


@pytest.mark.parametrize("option", ["--file", "--corpus"])
def test_the_encoding_can_be_named(option, tmp_path, monkeypatch):
    monkeypatch.setattr(recognition, "is_installed", lambda: False)
    monkeypatch.setattr(perceptual, "is_installed", lambda: False)
    monkeypatch.chdir(tmp_path)
    say("A cafe.", out="a.wav")
    # Detection never chooses a DOS code page.
    write_file(tmp_path / "metadata.csv", "a|" * (option == "--corpus") + "A café.", "cp850")
    assert (
        main(["evaluate", option, "metadata.csv", "--encoding", "cp850", "--json", "s.json"]) == 0
    )
    assert json.loads((tmp_path / "s.json").read_text())["sentences"][0]["text"] == "A café."
