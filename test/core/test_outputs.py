"""The rule for outputs, as each command applies it."""

import json
import os
import signal
import stat
import subprocess
import sys
import threading

import av
import numpy as np
import pytest
from support.corpora import make_corpus, speech, write_audio, write_file

from tensorflow_tts import InputError, __version__
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.outputs import check_outputs
from tensorflow_tts.evaluation import evaluate
from tensorflow_tts.synthesis.speech import Speech, TimedWord
from tensorflow_tts.synthesis.timings import timings_writer

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and signals")


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", 2)


def run(*words):
    return main(list(map(str, words)))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name", ["words.tsv", "corpus/metadata.csv", "corpus/wavs/clip000.wav", "package.json"]
)
@pytest.mark.parametrize("flag", ["--json", "--html"])
def test_a_report_replaces_no_input_and_no_file_of_the_user(corpus, tmp_path, capsys, flag, name):
    lexicon = write_file(tmp_path / "words.tsv", "kettle\tK EH1 T AH0 L\n")
    write_file(tmp_path / "package.json", '{"name": "mine"}')
    before = contents(tmp_path)
    assert run("check", corpus, "--lexicon", lexicon, flag, tmp_path / name) == 2
    assert name.split("/")[-1] in capsys.readouterr().err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("content", ["[0.25, -1.5]", '{"words": ["kettle", "stove"]}'])
def test_json_of_the_user_is_not_taken_for_ours_or_for_a_placeholder(tmp_path, content):
    with pytest.raises(InputError, match="did not write"):
        check_outputs([write_file(tmp_path / "mine.json", content)])


@pytest.mark.parametrize("words", [[], [TimedWord("hi", 0.0, 0.5, ())]])
@pytest.mark.parametrize("audio", [None, "0001.wav"])
def test_our_own_timings_are_replaced(tmp_path, words, audio):
    with timings_writer(tmp_path / "words.json") as add:
        add(Speech(np.zeros(0), 8000, words), audio)
    check_outputs([tmp_path / "words.json"])


def test_our_m4b_is_told_from_another_with_the_arguments_of_pyav_19(tmp_path, monkeypatch):
    def open_as_19(file, mode, format, container_options=None, open=av.open):
        return open(file, mode, format, container_options=container_options)

    monkeypatch.setattr(av, "open", open_as_19)
    path = tmp_path / "a.m4b"
    Speech(np.zeros(800, np.float32), 8000).save(path)
    check_outputs([path])
    path.write_bytes(path.read_bytes().replace(b"Synthesised", b"Synth\xe9tis\xe9s"))
    with pytest.raises(InputError, match="did not write"):
        check_outputs([path])


def test_our_own_reports_are_replaced(corpus):
    command = ("check", corpus, "--json", corpus / "r.json", "--html", corpus / "r.html")
    assert run(*command) == 0
    assert run(*command, "--limit", 1) == 0
    assert len(json.loads((corpus / "r.json").read_text())["kept"]) == 1


def test_evaluate_replaces_its_own_speech_but_no_recording(tmp_path):
    sentences = write_file(tmp_path / "sentences.txt", "Good morning.\n")
    recording = write_audio(tmp_path / "wavs" / "0001.wav", speech("Mine."))
    before = recording.read_bytes()

    def score(folder):
        return evaluate(file=sentences, out_dir=folder, json=folder / "s.json", recognize=False)

    with pytest.raises(InputError, match=r"0001\.wav, which tensorflow-tts did not write"):
        score(recording.parent)
    assert recording.read_bytes() == before
    for _ in range(2):
        assert len(score(tmp_path / "speech").sentences) == 1


@posix_only
def test_a_link_stays_and_its_target_keeps_its_mode(corpus, tmp_path):
    target, link = write_file(tmp_path / "private" / "r.json", ""), tmp_path / "link.json"
    target.chmod(0o600)
    link.symlink_to(target)
    assert run("check", corpus, "--json", link) == 0
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert len(json.loads(target.read_text())["kept"]) == 2
    assert list(target.parent.iterdir()) == [target]


@posix_only
def test_a_pipe_is_written_to(corpus, tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    assert run("check", corpus, "--json", pipe) == 0
    assert pipe.is_fifo()
    reader.join(10)
    assert len(json.loads(received[0])["kept"]) == 2


_WRITER = """
import sys, time
from pathlib import Path
from tensorflow_tts.core.console import run_command
from tensorflow_tts.core.outputs import output_file

def work():
    with output_file(Path(sys.argv[1])) as partial:
        partial.write_text("half")
        try:
            print("writing", flush=True)
            time.sleep(60)
        except BaseException as error:
            raise ImportError("as a library would wrap it") from error

sys.exit(run_command(work))
"""


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_stopped_writer_leaves_nothing_for_good(corpus, tmp_path, name, status):
    out = tmp_path / "out" / "r.json"
    with subprocess.Popen(
        [sys.executable, "-c", _WRITER, out],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert name == "SIGKILL" or not any(out.parent.iterdir())
    assert run("check", corpus, "--json", out) == 0
    assert list(out.parent.iterdir()) == [out]


def test_terminal_codes_in_a_corpus_are_shown_as_text(corpus, capsys):
    rows = "clip000|kim\x1b[2J|The kettle sang on the stove.\n"
    rows += "clip001|lee|Rain fell all night, and by morning the lane was a river.\n"
    write_file(corpus / "metadata.csv", f"id|speaker|text\n{rows}a\x1b]0;x\x07|lee|Nobody came.\n")
    run("check", corpus)
    run("check", corpus, "--speaker", "nobody\x9b")
    printed = "".join(capsys.readouterr())
    assert r"kim\x1b[2J" in printed
    assert not set(printed) & set("\x1b\x07\x9b")


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["--version"])
    assert (stop.value.code, capsys.readouterr().out) == (0, f"tensorflow-tts {__version__}\n")
