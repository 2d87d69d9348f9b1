import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf
from support.models import END_TO_END, SETTINGS, lively_model, tiny_spec
from support.voices import built_once, exported_voice

from tensorflow_tts import InputError, Voice
from tensorflow_tts.core.errors import RunError
from tensorflow_tts.export import export
from tensorflow_tts.export.onnx import convert, write_onnx
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.base import Vocoder
from tensorflow_tts.modeling.folder import save_model

TEXT = "Hello there, this is a longer sentence. Yes."
FORKING = """
import os, sys
from tensorflow_tts import Voice
voice = Voice.load(sys.argv[1])
before = voice.synthesize("Hello.").audio
assert "tensorflow" not in sys.modules
if (child := os.fork()) == 0:
    os._exit(int((voice.synthesize("Hello.").audio != before).any()))
assert os.waitpid(child, 0)[1] == 0
"""


@pytest.fixture(scope="module")
def folder():
    return built_once("onnx", lambda out: export(exported_voice(), out, format="onnx"))


@pytest.mark.slow
def test_it_speaks_as_the_tflite_export_does(folder):
    options = {"speaker": "bob", "speed": 0.8, "pitch": 2}
    wanted = Voice.load(exported_voice()).synthesize(TEXT, **options)
    found = np.concatenate([chunk.audio for chunk in Voice.load(folder).stream(TEXT, **options)])
    np.testing.assert_allclose(found, wanted.audio, atol=1e-4)


@pytest.mark.slow
def test_the_files_are_standard_and_as_described(folder):
    voice = json.loads((folder / "voice.json").read_text("utf-8"))
    assert (voice["format"], voice["runtime"]) == (2, "onnx")
    for graph in (voice["acoustic"], voice["vocoder"]):
        model = onnx.load(folder / graph["file"])
        onnx.checker.check_model(model, full_check=True)
        assert {node.domain for node in model.graph.node} == {""}
        for tensor in model.graph.input:
            shape = [each.dim_value or None for each in tensor.type.tensor_type.shape.dim]
            assert shape == graph["inputs"][tensor.name]["shape"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_it_runs_without_tensorflow_and_after_a_fork(folder):
    subprocess.run([sys.executable, "-c", FORKING, folder], check=True, timeout=100)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("other", "message"), [("vocoder.onnx", "not the model"), ("voice.json", "Cannot load")]
)
def test_a_wrong_file_is_named(folder, tmp_path, other, message):
    copy = shutil.copytree(folder, tmp_path / "copy")
    shutil.copy(copy / other, copy / "acoustic.onnx")
    with pytest.raises(InputError, match=message):
        Voice.load(copy)


@pytest.mark.slow
def test_a_missing_extra_is_named(folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"tensorflow-tts\[onnx\]"):
        Voice.load(folder)
    with pytest.raises(InputError, match=r"needs onnxruntime.*tensorflow-tts\[onnx\]"):
        export("bundled", tmp_path / "out", format="onnx")


def test_operations_that_onnx_lacks_are_named(tmp_path):
    class Special(Vocoder):
        architecture, context_frames = "special", 0

        def infer(self, mel):
            return {"audio": tf.reshape(tf.math.digamma(mel), [1, -1])}

    with pytest.raises(RunError, match="uses Digamma"):
        write_onnx(KerasBackend(Special(None, tiny_spec()), purpose="onnx"), tmp_path / "a.onnx")


@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_division_rounds_down_for_negative_numbers_too(dtype):
    divide = tf.function(lambda x: {"whole": x // 3, "rest": x % 3}, autograph=False)
    model = convert(divide.get_concrete_function(tf.TensorSpec([None], dtype, "x")), ["x"], "it")
    session = onnxruntime.InferenceSession(model.SerializeToString())
    values = np.arange(-7, 8).astype(dtype)
    np.testing.assert_array_equal(session.run(["whole", "rest"], {"x": values}), divmod(values, 3))


@pytest.mark.slow
@pytest.mark.parametrize("architecture", sorted(SETTINGS.keys() - {"fastspeech2", "mb-melgan"}))
def test_every_model_passes_its_self_check(architecture, tmp_path):
    # With one speaker, a graph must keep a `speaker` input that it does not read.
    save_model(lively_model(architecture, tiny_spec(speakers=("ann",))), tmp_path / "model")
    models = export(tmp_path / "model", tmp_path / "out", format="onnx").models
    assert len(models) == 1 + (architecture in END_TO_END)
    assert all(model.relative_error < 0.01 for model in models)
