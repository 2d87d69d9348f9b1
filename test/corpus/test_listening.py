"""`check --listen`. The quick tests give it what a recogniser might hear."""

import contextlib
import json
import shutil
from types import SimpleNamespace

import pytest
from support.checking import IDS, TEXTS, write_lines
from support.hub import require_hub, unavailable

from tensorflow_tts.audio import recognition
from tensorflow_tts.cli.main import main
from tensorflow_tts.corpus import check
from tensorflow_tts.corpus.listening import compare, wrong_transcripts
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

WRITTEN = "Dr. Knight paid $20 for two old maps of the harbour."
HEARD = "DOCTOR KNIGHT PAID TWENTY DOLLARS FOR TWO OLD MAPS OF THE HARBOR"


def judged(written, heard, language="en"):
    """Return what is said of one clip, among others that are heard as written."""
    frontend = make_frontend(TextSettings(language=language))
    hearings = {text: compare(text, text, frontend) for text in TEXTS}
    return wrong_transcripts(hearings | {"it": compare(written, heard, frontend)}).get("it")


@pytest.mark.parametrize(
    "heard",
    [
        HEARD,
        "Doctor Night paid 20 dollars for to old maps of the harbor!",
        "DOCTER NITE PAY TWENTY DOLLARS FORTO OLD MAP OF A HARBOR",
    ],
)
def test_spelling_and_a_recognisers_slips_do_not_count(heard):
    assert judged(WRITTEN, heard) is None


@pytest.mark.parametrize(
    ("written", "heard", "words"),
    [
        ("Dr. Knight paid $20 for two old maps.", HEARD, "that the text lacks"),
        ("Dr. Knight paid for two old maps of the harbour.", HEARD, "that the text lacks"),
        (f"And yesterday {WRITTEN}", HEARD, "that the clip lacks"),
        (WRITTEN, "", "that the clip lacks"),
        (WRITTEN.replace("two old maps", "a little picture"), HEARD, "some words differ"),
        ("Rain fell all night, and by morning the lane was a river.", HEARD, "something else"),
    ],
)
def test_each_kind_of_wrong_text_is_named(written, heard, words):
    assert words in judged(written, heard)


def test_numbers_match_their_words_in_another_language():
    assert judged("Er zijn vierentwintig stoelen.", "Er zijn 24 stoelen.", "nl") is None
    assert judged("Er zijn stoelen.", "Er zijn 24 stoelen.", "nl")


def hear(monkeypatch, texts):
    answers = iter(texts)
    recognizer = SimpleNamespace(transcribe=lambda audio, rate: next(answers))
    opener = "tensorflow_tts.corpus.checking.open_recognizer"
    monkeypatch.setattr(opener, lambda language: contextlib.nullcontext(recognizer))


def test_a_wrong_clip_is_in_the_summary_the_json_and_the_page(corpus, monkeypatch, capsys):
    hear(monkeypatch, [*TEXTS[:3], "Who left the <b>gate</b> open last Sunday?", *TEXTS[4:]])
    monkeypatch.chdir(corpus.parent)
    assert main(["check", "corpus", "--listen", "--json", "r.json", "--html", "r.html"]) == 0
    assert "heard:   Who left the" in capsys.readouterr().out
    suspects = json.loads((corpus.parent / "r.json").read_bytes())["suspects"]
    assert suspects == [{"id": IDS[3], "reason": "wrong_transcript"}]
    page = (corpus.parent / "r.html").read_text("utf-8")
    assert "<mark>last Sunday?</mark>" in page and "<b>" not in page
    assert page.count('alt="Spectrogram"') == 1


def test_rows_that_have_all_slipped_do_not_excuse_each_other(corpus, monkeypatch):
    hear(monkeypatch, [*TEXTS[1:], TEXTS[0]])
    report = check(corpus, listen=True)
    assert len(report.suspects) == len(TEXTS)
    assert "slipped" in report.findings[-1].text


def test_what_cannot_be_listened_to_is_refused(corpus, monkeypatch, capsys):
    assert main(["check", str(corpus), "--listen", "--set", "text.frontend=phonemes"]) == 2
    assert "are phonemes" in capsys.readouterr().err
    monkeypatch.setattr(recognition, "is_installed", lambda: False)
    assert main(["check", str(corpus), "--listen"]) == 2
    assert "tensorflow-tts[evaluate]" in capsys.readouterr().err


@pytest.mark.slow
def test_the_real_recogniser_names_the_spoiled_rows(shared, tmp_path):
    if not recognition.is_installed():
        unavailable("the evaluate extra is not installed")
    require_hub()
    source = shared / "data/real/kathleen"
    lines = (source / "metadata.csv").read_text("utf-8").splitlines()[150:160]
    names, texts = map(list, zip(*(line.split("|") for line in lines), strict=True))
    for name in names:
        shutil.copyfile(source / f"wavs/{name}.flac", tmp_path / f"{name}.flac")
    texts[0], texts[1] = texts[1], texts[0]
    texts[2] = " ".join(texts[2].split()[:-3])
    texts[3] += " And then it rained."
    write_lines(tmp_path, map("|".join, zip(names, texts, strict=True)))
    assert {suspect.id for suspect in check(tmp_path, listen=True).suspects} == set(names[:4])
