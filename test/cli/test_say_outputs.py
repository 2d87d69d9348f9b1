"""`say` replaces only what it wrote, and writes through links and pipes."""

import io
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tensorflow_tts.cli.main import main

VOICE = Path(__file__).parents[1] / "stored" / "format-1" / "voice" / "tflite"
posix_only = pytest.mark.skipif(os.name != "posix", reason="This needs POSIX files and signals.")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def say(*arguments, voice=VOICE):
    return main(["say", "--voice", str(voice), *arguments])


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("output", [("--out-dir", "wavs"), ("-o", "wavs/0002.wav")])
def test_a_recording_is_never_replaced(output, capsys):
    Path("wavs").mkdir()
    soundfile.write("wavs/0002.wav", np.full(4000, 0.1), 8000)
    before = contents()
    assert say("a cab\na dad", *output) == 2
    assert "0002.wav" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("output", [("--out-dir", "wavs"), ("-o", "a.mp3"), ("-o", "a.ogg")])
def test_our_own_output_is_replaced(output):
    assert say("a cab", *output, "--timings", "t.json") == 0
    before = contents()
    assert say("a bad dad", *output, "--timings", "t.json") == 0
    after = contents()
    assert after.keys() == before.keys() and all(after[path] != before[path] for path in after)


@pytest.mark.parametrize(
    "arguments",
    [
        ("a cab", "-o", "a.wav", "--timings", "ex/voice.json"),
        ("--file", "in.txt", "-o", "a.wav", "--timings", "link.json"),
        ("a cab", "--lexicon", "words.txt", "-o", "a.wav", "--timings", "ex/../words.txt"),
    ],
)
def test_an_input_is_never_replaced(arguments, capsys):
    shutil.copytree(VOICE, "ex")
    Path("in.txt").write_text("a cab")
    Path("words.txt").write_text("cab\tb a d\n")
    Path("link.json").symlink_to("in.txt")
    before = contents()
    assert say(*arguments, voice="ex") == 2
    assert "an input" in capsys.readouterr().err
    assert contents() == before


@posix_only
def test_links_and_permissions_are_kept():
    for name in ("a.wav", "t.json"):
        Path(name).touch(mode=0o600)
        Path(f"link-{name}").symlink_to(name)
    assert say("a cab", "-o", "link-a.wav", "--timings", "link-t.json") == 0
    for name in ("a.wav", "t.json"):
        assert Path(f"link-{name}").is_symlink() and Path(name).stat().st_mode & 0o777 == 0o600
    assert soundfile.info("a.wav").frames > 0 and '"cab"' in Path("t.json").read_text()


@posix_only
def test_a_named_pipe_gets_a_whole_file():
    os.mkfifo("pipe.wav")
    command = [
        sys.executable,
        "-c",
        "import sys; sys.stdout.buffer.write(open('pipe.wav', 'rb').read())",
    ]
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(subprocess.run, command, capture_output=True, timeout=30)
        assert say("a cab", "-o", "pipe.wav") == say("a cab", "-o", "a.wav") == 0
    assert Path("pipe.wav").is_fifo()
    piped = soundfile.read(io.BytesIO(reader.result().stdout))[0]
    np.testing.assert_array_equal(piped, soundfile.read("a.wav")[0])


@posix_only
@pytest.mark.parametrize(("stop", "status"), [("SIGTERM", 143), ("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_command_leaves_nothing_for_good(stop, status):
    Path("book.txt").write_text("A bad cab. " * 100_000)
    options = ["--voice", VOICE, "--file", "book.txt", "-o", "a.wav", "--timings", "t.json"]
    command = [sys.executable, "-m", "tensorflow_tts", "say", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(Path().rglob("*a.wav*")):
            time.sleep(0.05)
        process.send_signal(getattr(signal, stop))
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    if stop == "SIGKILL":
        assert say("a cab", "-o", "a.wav") == 0
        Path("a.wav").unlink()
    assert list(Path().iterdir()) == [Path("book.txt")]
