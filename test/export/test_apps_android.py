"""`examples/android` on a JVM. A stand-in for Java's `Interpreter` runs LiteRT in this process."""

import base64
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from support.apps import TEXT, assert_same_audio, python_ids
from support.hub import unavailable
from support.manual import ROOT

from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.store.locating import BUNDLED

pytestmark = pytest.mark.slow

# Android's own org.json, as Debian's libandroid-json-java installs it.
JSON_JAR = Path(os.environ.get("ANDROID_JSON_JAR", "/usr/share/java/com.android.json.jar"))
DTYPES = {"int": np.int32, "float": np.float32}


class App:
    """Sends requests to `App.java`, and runs the graphs that its voice loads."""

    def __init__(self, process):
        self.process, self.graphs, self.runs = process, [], 0

    def __call__(self, **message):
        while True:
            print(json.dumps(message), file=self.process.stdin, flush=True)
            reply = json.loads(self.process.stdout.readline())
            if "error" in reply:
                raise ValueError(reply["error"])
            if "result" in reply:
                return reply["result"]
            message = self._interpret(**reply)

    def _interpret(self, load=None, handle=None, signature=None, inputs=None, types=None):
        if load:
            self.graphs.append(Interpreter(model_content=base64.b64decode(load)))
            return {"handle": len(self.graphs) - 1}
        runner = self.graphs[handle].get_signature_runner(signature)
        if not inputs:
            return {"names": " ".join(runner.get_input_details())}
        self.runs += 1
        arrays = {name: np.array(inputs[name], DTYPES[types[name].strip("[]")]) for name in inputs}
        return {name: base64.b64encode(value).decode() for name, value in runner(**arrays).items()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The bundled voice's export, with the lexicon that the package leaves out of it."""
    folder = shutil.copytree(BUNDLED / "tflite", tmp_path_factory.mktemp("assets") / "voice")
    manifest = Manifest.read(folder)
    rules, examples = write_text_kit(manifest.vocabulary, folder)
    replace(manifest, rules=rules, examples=examples).write(folder)
    return folder


@pytest.fixture(scope="module")
def app(exported, tmp_path_factory):
    if not (shutil.which("javac") and JSON_JAR.is_file()):
        unavailable("a JDK or Android's org.json (ANDROID_JSON_JAR) is absent")
    classes = tmp_path_factory.mktemp("classes")
    path = ["-cp", f"{classes}{os.pathsep}{JSON_JAR}"]
    sources = [ROOT / "examples/android/Voice.java", *ROOT.glob("test/support/android/*.java")]
    subprocess.run(["javac", "-encoding", "UTF-8", *path, "-d", classes, *sources], check=True)
    # In Turkish, the lower case of "I" is not "i".
    command = ["java", "-Dfile.encoding=UTF-8", "-Duser.language=tr", *path, "com.example.tts.App"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        app = App(process)
        assert app(folder=str(exported)) == list(Manifest.read(exported).speakers)
        yield app


def test_the_ids_are_those_of_the_exports_examples(app, exported):
    examples = Manifest.read(exported).examples
    assert examples
    for example in examples:
        assert app(sentence=example.text) == [[list(example.ids)], []]


@pytest.mark.parametrize(
    ("typed", "words", "skipped"),
    [
        ("“IT’S a naïve Café!?”", "it's a naive cafe?", []),
        ("...gate 4, (row 2.5)", "gate four, row two point five,", []),
        ("zqa", "{Z IY1} {K Y UW1} {EY1}", []),
        ("half % of 日本 😀", "half of", ["%", "日", "本", "😀"]),
        (" ?! ", "", []),
    ],
)
def test_typed_text_is_read_as_plain_words(app, exported, typed, words, skipped):
    assert app(sentence=typed) == [python_ids(exported, words), skipped]


def test_a_long_sentence_is_cut_between_words(app, exported):
    ((start, *word, end),) = python_ids(exported, "moon")
    parts, _ = app(sentence="moon " * 120)
    assert max(map(len, parts)) <= Manifest.read(exported).rules.max_tokens
    assert all((part[0], part[-1]) == (start, end) for part in parts)
    assert [each for part in parts for each in part if each in word] == word * 120


def test_the_audio_is_pythons(app):
    chunks = app(text=TEXT, speaker="male", speed=1.25)
    audio = np.concatenate(chunks)
    assert_same_audio(audio, lambda count: app(noise=count), TEXT, speaker="male", speed=1.25)


def test_a_listener_gets_the_first_chunk_early_and_can_stop(app):
    before = app.runs
    (chunk,) = app(text="This sentence takes a while to say. " * 3, speaker="male", stop_after=1)
    assert (len(chunk), app.runs - before) == (64 * 256, 2)


def test_wrong_requests_and_exports_are_refused(app, exported, tmp_path):
    with pytest.raises(ValueError, match=r"no speaker Ann. Choose from .*female"):
        app(text="Hello.", speaker="Ann")
    with pytest.raises(ValueError, match="speed is 0"):
        app(text="Hello.", speaker="male", speed=0)
    manifest = json.loads((exported / "voice.json").read_text("utf-8"))
    for change, message in [
        ({"runtime": "onnx"}, "--format tflite"),
        ({"format": 2}, "without --fixed-shapes"),
        ({"vocoder": None}, "and a vocoder"),
        ({"rules": None}, "English lexicon"),
        ({"speaker_embeddings": {"male": [1.0]}}, "embeddings"),
    ]:
        (tmp_path / "voice.json").write_text(json.dumps(manifest | change))
        with pytest.raises(ValueError, match=message):
            app(folder=str(tmp_path))
