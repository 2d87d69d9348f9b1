"""The `serve` command with the bundled voice, and the examples of its manual."""

import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from support.manual import ROOT, blocks
from support.serving import Served, serving

from tensorflow_tts import Voice
from tensorflow_tts.audio.reading import read_audio
from tensorflow_tts.cli.main import main
from tensorflow_tts.server import serve
from tensorflow_tts.store.locating import BUNDLED

TEXT = "The kettle began to whistle. " * 6
# With these entries, importing TensorFlow fails as it does in the small install.
WITHOUT_TENSORFLOW = (
    "import sys; sys.modules.update(tensorflow=None, keras=None)\n"
    "from tensorflow_tts.cli.main import main; sys.exit(main())"
)


def assert_is_speech(data, text, **options):
    wanted = Voice.load().synthesize(text, sample_rate=24000, **options).audio
    np.testing.assert_allclose(np.frombuffer(data, "<i2") / 32768, wanted, atol=0.01)


def test_the_command_speaks_without_tensorflow_and_finishes_its_request_on_sigterm():
    token = "a-token-for-this-test"
    with subprocess.Popen(
        [sys.executable, "-c", WITHOUT_TENSORFLOW, "serve", "--port", "0", "--wyoming-port", "0"],
        env={**os.environ, "TENSORFLOW_TTS_TOKEN": token},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            shown = ""
            while "Ctrl-C" not in shown:
                shown += (line := process.stdout.readline())
                assert line, shown
            speech = (
                Served(re.search(r"http://\S+", shown)[0].rstrip("/")).client(token).audio.speech
            )
            fields = {"model": "tts-1", "voice": "male", "response_format": "pcm"}
            with speech.with_streaming_response.create(input=TEXT, **fields) as response:
                process.send_signal(signal.SIGTERM)
                assert_is_speech(response.read(), TEXT, speaker="male")
            assert process.communicate(timeout=60)[0] == "" and process.returncode == 143
        finally:
            process.kill()
    assert "tcp://127.0.0.1:" in shown and "bundled/female" in shown and token not in shown


def test_a_voice_is_called_after_its_folder_unless_it_is_given_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(BUNDLED / "tflite", "lr=2")
    with serving(voices=["./lr=2/", "anna=bundled"]) as server:
        assert [each["id"] for each in server.request("GET", "/v1/models").data["data"]] == [
            "lr=2",
            "anna",
        ]
        assert_is_speech(server.say("Hello.", voice="anna/male").data, "Hello.", speaker="male")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--voice a/mine --voice b/mine", "--voice other=b/mine"),
        ("--voice absent", "absent does not exist"),
        ("--wyoming-port 70000", "--wyoming-port must be between"),
        ("--wyoming-host 127.0.0.1", "--wyoming-port"),
        ("--host 127.0.0.1:8000", "with no port"),
    ],
)
def test_a_wrong_option_is_explained(words, message, capsys):
    assert main(["serve", "--port", "0", *words.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_missing_library_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "wyoming", None)
    assert main(["serve", "--port", "0"]) == 2
    assert re.search("pip install .*uvicorn wyoming", capsys.readouterr().err)


def test_an_error_in_ready_stops_the_server_and_is_raised():
    with pytest.raises(ZeroDivisionError):
        serve("bundled", port=0, ready=lambda _: 1 / 0)


@pytest.mark.slow
def test_the_manuals_clients_get_speech(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = [each for each in blocks(ROOT / "docs/serving.md") if ":8000/v1" in each[1]]
    examples = [each for each in examples if each[0] in ("sh", "python")]
    with serving() as server:
        for language, code in examples:
            code = code.replace("http://127.0.0.1:8000", server.url)
            if language == "sh":
                subprocess.run(["bash", "-ec", code], check=True)
            else:
                exec(code, {})
    made = list(tmp_path.iterdir())
    assert len(made) == len(examples) >= 2
    assert all(len(read_audio(path, 8000)) > 4000 for path in made)
