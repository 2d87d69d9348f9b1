"""`record`'s server and the corpus that it writes. `test_record_page.py` tests the page."""

import itertools
import socket

import numpy as np
import pytest
import soundfile
from support.corpora import make_corpus, speech, write_file
from support.manual import ROOT
from support.recorder import recording

from tensorflow_tts.cli.main import main
from tensorflow_tts.core.ownership import is_our_audio
from tensorflow_tts.corpus import check
from tensorflow_tts.server.guards import refusal
from tensorflow_tts.server.prompts import read_prompts
from tensorflow_tts.text.english.arpabet import CONSONANTS, VOWELS
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

RATE = 16000
TEXTS = ['"Stop," she said, and we did.', "The café is shut today.", 'He said "no" twice.']


def take(number=0, noise=1e-4):
    audio = speech(TEXTS[number], RATE, silence=0.5)
    return audio + np.random.default_rng(0).normal(0, noise, len(audio)).astype(np.float32)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def prompts(tmp_path):
    return write_file(tmp_path / "prompts.txt", "\n".join(TEXTS))


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def recorder(corpus, prompts):
    with recording(corpus, prompts=prompts) as running:
        assert running.request("PUT", "/consent", "Zoë".encode()).status == 200
        yield running


def test_takes_are_lossless_and_at_once_a_corpus(recorder, corpus):
    for number in range(3):
        assert recorder.send(number, take(number), RATE).data["warnings"] == []
    report = check(corpus)
    assert ([clip.text for clip in report.kept], report.skipped) == (TEXTS, [])
    assert recorder.state()["seconds"] == pytest.approx(
        sum(facts.speech_seconds for _, facts in report.clips)
    )
    row = report.clips[0][0]
    saved, rate = soundfile.read(row.audio)
    start = np.abs(take()).argmax() - np.abs(saved).argmax()
    np.testing.assert_allclose(saved, take()[start : start + len(saved)], atol=2**-23)
    assert rate == RATE and 0 < start < 0.3 * RATE and not is_our_audio(row.audio)
    assert recorder.request("GET", f"/takes/{row.id}").data == row.audio.read_bytes()
    assert "Speaker: Zoë" in (corpus / "CONSENT.txt").read_text("utf-8")


def test_nothing_is_written_without_consent(corpus, prompts):
    with recording(corpus, prompts=prompts) as recorder:
        assert recorder.request("PUT", "/consent", b" ").status == 400
        assert "not agreed" in recorder.send(0, take(), RATE).data["error"]
    assert not corpus.exists()


def test_a_session_resumes_with_other_prompts_and_keeps_corrections(corpus, prompts):
    with recording(corpus, prompts=prompts) as first:
        first.request("PUT", "/consent", b"Ann")
        for number in (0, 1):
            first.send(number, take(number), RATE)
        before = first.state()
    assert first.result.result().clips == 2
    table = (corpus / "metadata.csv").read_text("utf-8").replace("shut", "closed")
    write_file(corpus / "metadata.csv", table.replace("\n", "\r\n").rstrip(), "utf-16")
    write_file(prompts, "\n".join(reversed(TEXTS)))
    with recording(corpus, prompts=prompts) as second:
        state = second.state()
        assert [prompt["recorded"] for prompt in state["prompts"]] == [False, True, True]
        assert state["seconds"] == pytest.approx(before["seconds"], abs=0.01)
        assert second.request("PUT", "/consent", b"Bob").status == 400
        second.send(0, take(2), RATE)
    expected = [TEXTS[0], "The café is closed today.", TEXTS[2]]
    assert [clip.text for clip in check(corpus).kept] == expected


def test_a_retake_replaces_its_take(recorder, corpus):
    recorder.send(0, take(), RATE)
    recorder.send(0, take() / 2, RATE)
    (path,) = (corpus / "wavs").iterdir()
    assert np.abs(soundfile.read(path)[0]).max() == pytest.approx(0.25, abs=0.01)
    assert len((corpus / "metadata.csv").read_text().splitlines()) == 1


def test_a_useless_take_is_refused_and_the_earlier_one_stays(recorder, corpus):
    recorder.send(0, take(), RATE)
    before, room = contents(corpus), np.random.default_rng(0).normal(0, 1e-3, RATE)
    for audio in (np.zeros(0), np.zeros(RATE), room, take()[8000:10000], take() * np.nan):
        assert recorder.send(0, audio, RATE).status == 400
    for rate in (0, "fast", 10**9):
        assert "sample rate" in recorder.send(0, take()[:100], rate).data["error"]
    path = f"/takes/{recorder.state()['prompts'][0]['id']}?rate={RATE}"
    assert recorder.request("PUT", path, b"", {"Content-Length": str(10**9)}).status == 400
    assert contents(corpus) == before


@pytest.mark.parametrize(
    ("audio", "words"),
    [
        (lambda: take() * 6, "clipped"),
        (lambda: take(noise=0.025), "noise"),
        (lambda: take() / 50, "very quiet"),
        (lambda: take()[: int(0.8 * RATE)].repeat(3), "cut off"),
    ],
)
def test_a_faulty_take_is_saved_with_a_warning(recorder, audio, words):
    (warning,) = recorder.send(0, audio(), RATE).data["warnings"]
    assert words in warning and recorder.state()["prompts"][0]["recorded"]


def test_other_sites_can_neither_read_nor_write(recorder, corpus):
    recorder.send(0, take(), RATE)
    before, clip = contents(corpus), f"/takes/{recorder.state()['prompts'][0]['id']}"
    requests = [
        ("GET", "/state"),
        ("GET", clip),
        ("PUT", f"{clip}?rate={RATE}"),
        ("PUT", "/finish"),
    ]
    foreign = [
        {"Host": f"other.example:{recorder.port}"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": f"http://127.0.0.1:{recorder.port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "audio"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ]
    for (method, path), headers in itertools.product(requests, foreign):
        assert recorder.request(method, path, headers=headers).status == 403
    for path in ("/takes/../CONSENT", "/../metadata.csv", "/takes/%2e%2e/x", "/script.txt"):
        assert recorder.request("GET", path).status == recorder.request("PUT", path).status == 404
    assert contents(corpus) == before
    assert "frame-ancestors 'none'" in recorder.request("GET", "/").getheader(
        "Content-Security-Policy"
    )


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("PUT", {"host": "localhost:9000", "origin": "http://localhost:9000"}),
        ("GET", {"host": "[::1]:80", "sec-fetch-site": "none"}),
        ("GET", {"host": "127.0.0.1", "sec-fetch-site": "same-site", "sec-fetch-dest": "document"}),
    ],
)
def test_a_forwarded_port_and_a_link_are_let_in(method, headers):
    assert refusal(method, headers) is None


def test_a_second_recorder_and_a_busy_port_are_refused(recorder, corpus, tmp_path, capsys):
    assert main(["record", str(corpus), "--port", "0"]) == 2
    assert "Another process" in capsys.readouterr().err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["record", str(tmp_path / "new"), "--port", str(taken.getsockname()[1])]) == 2
    assert "--port" in capsys.readouterr().err and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["theirs"], "holds metadata.csv, wavs"),
        (["long.txt"], "is a file"),
        (["new", "--prompts", "absent.txt"], "Cannot read absent.txt"),
        (["new", "--prompts", "empty.txt"], "nothing to read aloud"),
        (["new", "--prompts", "long.txt"], "line 2 has 599 characters"),
        (["new", "--prompts", "lost.txt"], "line 1 has a null or a replacement"),
        (["new", "--port", "70000"], "between 0 and 65535"),
    ],
)
def test_bad_input_is_refused_and_nothing_changes(tmp_path, monkeypatch, capsys, arguments, words):
    make_corpus(tmp_path / "theirs", 1)
    write_file(tmp_path / "empty.txt", "\n# A note.\n---\n")
    write_file(tmp_path / "lost.txt", "The caf\ufffd is shut.")
    write_file(tmp_path / "long.txt", "Short.\n" + "Word. " * 100)
    before = contents(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["record", *arguments]) == 2
    assert words in capsys.readouterr().err and contents(tmp_path) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", ["{}", "  {}\t", "a01|{}", "0001\t{}", "a.wav|ann|{}"])
def test_prompts_are_the_same_however_they_are_saved(tmp_path, encoding, form):
    lines = ["# Day one", "", *(form.format(text) for text in [*TEXTS, TEXTS[0]])]
    assert read_prompts(write_file(tmp_path / "p.txt", "\r\n".join(lines), encoding)) == TEXTS


def test_the_script_is_long_and_opens_with_every_sound():
    script, frontend = read_prompts(None), make_frontend(TextSettings())
    # Quick readers say 200 words a minute.
    assert len(" ".join(script).split()) > 12 * 200
    spoken = {
        token.rstrip("012") for text in script[:10] for token in frontend.pronounce(text).tokens
    }
    assert spoken >= {*VOWELS, *CONSONANTS}


def test_the_script_has_no_sentence_that_voices_are_scored_on(shared):
    scored = [ROOT / "benchmarks/sentences.txt", shared / "data/sentences_dev.txt"]
    assert not {text for path in scored for text in read_prompts(path)} & set(read_prompts(None))
