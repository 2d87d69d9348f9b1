import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from support.deploying import example_program, write_rich_voice
from support.marks import marks_for, only_usual
from support.models import FEATURES, lively_model, tiny_spec
from support.voices import PAIRS, backend, exported_voice

from tensorflow_tts import InputError, Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.errors import RunError
from tensorflow_tts.export import export, tflite
from tensorflow_tts.export.saved_model import write_saved_model
from tensorflow_tts.layers.randomness import portable_normal
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.base import Vocoder
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.modeling.saved_model_backend import SavedModelBackend
from tensorflow_tts.synthesis.loading import find_voice, open_models
from tensorflow_tts.synthesis.vocoding import vocode

GRAPHS = [
    pytest.param(acoustic, role, architecture, marks=marks_for(acoustic))
    for acoustic, vocoder in PAIRS.items()
    for role, architecture in (("acoustic", acoustic), ("vocoder", vocoder))
    if architecture
]

BARE_TENSORFLOW = """
import sys
import numpy as np, tensorflow as tf
acoustic = tf.saved_model.load(f"{sys.argv[1]}/acoustic")
vocoder = tf.saved_model.load(f"{sys.argv[1]}/vocoder")
for length in (40, 2):
    frames = acoustic.signatures["serving_default"](
        ids=tf.range(1, length + 1)[None], speaker=tf.constant([1]), speed=tf.constant([1.0])
    )
    audio = vocoder.signatures["serving_default"](mel=frames["mel"])["audio"]
    np.save(f"{sys.argv[2]}/{length}.npy", audio)
assert "tensorflow_tts" not in sys.modules
"""


def inputs_of(architecture, length):
    random = np.random.default_rng(length)
    values = {
        "ids": random.integers(1, 70, (1, length), np.int32),
        "speaker": np.int32([1]),
        "speed": np.float32([0.9]),
        "pitch": np.float32([2]),
        "temperature": np.float32([0.7]),
        "seed": np.int32([70_001]),
        "mel": random.normal(-5, 2, (1, length, 20)).astype(np.float32),
    }
    return {name: values[name] for name in backend(architecture).info.inputs}


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def saved_model(tmp_path_factory):
    out = tmp_path_factory.mktemp("saved")
    return export(exported_voice("fastspeech"), out, format="savedmodel").path


@pytest.mark.parametrize(("voice", "role", "architecture"), GRAPHS)
def test_tflite_has_built_in_operations_and_matches_keras(voice, role, architecture):
    graph = (exported_voice(voice) / "tflite" / f"{role}.tflite").read_bytes()
    model = schema.Model.GetRootAs(graph)
    codes = [model.OperatorCodes(index) for index in range(model.OperatorCodesLength())]
    assert codes and not any(code.CustomCode() for code in codes)
    runner = Interpreter(model_content=graph).get_signature_runner("serving_default")
    for length in (300, 1, 7, 211):
        inputs = inputs_of(architecture, length)
        wanted, found = backend(architecture)(**inputs), runner(**inputs)
        assert found.keys() == wanted.keys()
        for name, value in wanted.items():
            np.testing.assert_allclose(found[name], value, atol=1e-3, rtol=1e-5 * (name == "f0"))


@pytest.mark.parametrize("architecture", only_usual(name for name in PAIRS if name != "fastspeech"))
def test_a_saved_model_matches_keras(architecture, tmp_path):
    source, inputs = backend(architecture), inputs_of(architecture, 33)
    write_saved_model(source, tmp_path)
    wanted, found = source(**inputs), SavedModelBackend(tmp_path, source.info)(**inputs)
    for name, value in wanted.items():
        np.testing.assert_allclose(found[name], value, rtol=1e-5, atol=1e-5)


@pytest.mark.slow
def test_a_saved_model_runs_without_this_package(saved_model, tmp_path):
    command = [sys.executable, "-c", BARE_TENSORFLOW, saved_model, tmp_path]
    subprocess.run(command, check=True, timeout=300)
    for length in (40, 2):
        ids = np.arange(1, length + 1, dtype=np.int32)[None]
        mel = backend("fastspeech")(ids=ids, speaker=np.int32([1]), speed=np.float32([1]))["mel"]
        wanted = backend("melgan")(mel=mel)["audio"]
        np.testing.assert_allclose(np.load(tmp_path / f"{length}.npy"), wanted, atol=1e-5)


@pytest.mark.slow
def test_a_saved_model_speaks(saved_model):
    wanted = Voice.load(exported_voice("fastspeech")).synthesize("Hello.").audio
    np.testing.assert_allclose(
        Voice.load(saved_model).synthesize("Hello.").audio, wanted, atol=1e-4
    )


@pytest.mark.slow
def test_the_version_folder_goes_from_ids_to_audio(saved_model):
    loaded, inputs = tf.saved_model.load(str(saved_model / "1")), inputs_of("fastspeech", 9)
    assert list(loaded.signatures) == ["serving_default"]
    found, frames = loaded.signatures["serving_default"](**inputs), backend("fastspeech")(**inputs)
    wanted = backend("melgan")(mel=frames["mel"])["audio"]
    np.testing.assert_allclose(found["audio"], wanted, atol=1e-5)
    np.testing.assert_array_equal(found["durations"], frames["durations"])
    assert json.loads((saved_model / "voice.json").read_bytes())["format"] == 1


@pytest.mark.slow
def test_the_version_folder_makes_a_vocoders_noise_and_phase(tmp_path):
    export(write_rich_voice(tmp_path / "voice"), tmp_path / "out", format="savedmodel")
    loaded, inputs = tf.saved_model.load(str(tmp_path / "out/1")), inputs_of("fastspeech2", 40)
    acoustic, vocoder = open_models(*find_voice(tmp_path / "out"))
    frames = {name: value[0] for name, value in acoustic(**inputs).items()}
    for seed in np.int32([[0], [7]]):
        noise = portable_normal(seed, len(frames["mel"]), FEATURES.hop)[0].numpy()
        wanted = np.concatenate(list(vocode(vocoder, frames | {"noise": noise}, 0, False)))
        (found,) = loaded.signatures["serving_default"](**inputs, seed=seed)["audio"]
        np.testing.assert_allclose(found, wanted, atol=0.01 * wanted.std())
    # The noise is white, also across the edges of frames.
    correlations = np.fft.irfft(np.abs(np.fft.rfft(noise.ravel())) ** 2) / noise.size
    assert correlations[0] == pytest.approx(1, abs=0.05) and np.abs(correlations[1:]).max() < 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "output"), [("vits", "audio"), ("glow-tts", "mel"), ("melgan", "audio")]
)
def test_a_single_model_gets_a_version_folder_too(architecture, output, tmp_path):
    save_model(lively_model(architecture), tmp_path / "model")
    version = export(tmp_path / "model", tmp_path / "out", format="savedmodel").version
    loaded = tf.saved_model.load(str(version.path))
    assert (
        output in loaded.signatures["serving_default"].structured_outputs and version.error < 1e-4
    )


@pytest.mark.slow
def test_a_saved_model_that_writes_files_is_refused(saved_model, tmp_path):
    folder = shutil.copytree(saved_model, tmp_path / "export")

    @tf.function(input_signature=[], autograph=False)
    def write():
        tf.io.write_file(str(tmp_path / "written"), "text")
        return {"mel": tf.zeros(1)}

    tf.saved_model.save(tf.Module(), str(folder / "acoustic"), {"serving_default": write})
    with pytest.raises(InputError, match="WriteFile"):
        Voice.load(folder)


def test_the_documented_program_speaks_from_the_files_alone(tmp_path):
    text, out = "(Well...) my tomato isn't here, is it?!", tmp_path / "a.wav"
    program = example_program() + "assert not {'tensorflow', 'tensorflow_tts'} & set(sys.modules)"
    command = [sys.executable, "-c", program, exported_voice() / "tflite", text, out]
    subprocess.run(command, check=True, timeout=100)
    wanted = Voice.load(exported_voice()).synthesize(text).audio
    np.testing.assert_allclose(soundfile.read(out)[0], wanted, atol=1e-4)


def test_the_export_carries_examples_and_the_licence():
    folder = exported_voice() / "tflite"
    voice = json.loads((folder / "voice.json").read_text("utf-8"))
    first = " ".join(voice["symbols"][index] for index in voice["examples"][0]["ids"])
    assert first == "<start> HH AH0 L OW1 , W ER1 L D . <end>"
    assert "Carnegie Mellon" in (folder / voice["rules"]["lexicon_license"]).read_text()


def test_a_plain_export_has_only_the_keys_that_the_first_release_reads():
    now = json.loads((exported_voice() / "tflite" / "voice.json").read_bytes())
    assert now["format"] == 1 and "other_files" not in now
    assert not {"stages", "config_crc32"} & set(now["acoustic"])
    assert set(now["text"]) == {"frontend", "language", "lexicon"}


@pytest.mark.slow
def test_int8_is_smaller_and_spares_the_vocoder(tmp_path, capfd):
    # The converter leaves tensors of under 1,024 values as they are.
    model = lively_model("fastspeech", changes={"decoder.inner_channels": 512})
    save_model(model, tmp_path / "model")
    out = shutil.copytree(exported_voice("fastspeech") / "tflite", tmp_path / "out")
    vocoder, before = exported_voice("fastspeech") / "vocoder", content(out)
    capfd.readouterr()
    arguments = tmp_path / "model", out, "--vocoder", vocoder, "--quantize", "int8"
    assert main(["export", *map(str, arguments)]) == 0
    printed = capfd.readouterr()
    assert "acoustic.tflite: int8" in printed.out and "vocoder.tflite: float16" in printed.out
    assert all(line.startswith("Exporting") for line in printed.err.splitlines())
    assert (out / "acoustic.tflite").stat().st_size < 4 * model.count_params() * 0.75
    assert (out / "vocoder.tflite").stat().st_size < len(before["vocoder.tflite"])
    assert Voice.load(out).synthesize("Hello.").audio.any()


def test_only_the_earlier_exports_files_are_replaced(tmp_path, monkeypatch):
    out = shutil.copytree(exported_voice("fastspeech") / "tflite", tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    before = content(out)

    def convert_to(acoustic):
        graph = exported_voice(acoustic) / "tflite" / "vocoder.tflite"

        def convert(_, path, __):
            shutil.copy(graph, path)

        monkeypatch.setattr(tflite, "write_tflite", convert)

    convert_to("fastspeech2")
    for folder in (out, tmp_path / "new"):
        with pytest.raises(RunError, match="self-check"):
            export(exported_voice("fastspeech") / "vocoder", folder)
    assert content(out) == before and not (tmp_path / "new").exists()

    convert_to("fastspeech")
    export(exported_voice("fastspeech") / "vocoder", out)
    assert set(content(out)) == {"voice.json", "vocoder.tflite", "notes.txt"}
    assert Voice.load(exported_voice(), vocoder=out).synthesize("Hello.").audio.any()
    with pytest.raises(InputError, match="is a vocoder"):
        Voice.load(out)


@pytest.mark.slow
def test_a_file_inside_an_earlier_saved_model_stays(saved_model, tmp_path, monkeypatch):
    out = shutil.copytree(saved_model, tmp_path / "out")
    (out / "acoustic" / "CONSENT.txt").write_text("mine")
    graph = exported_voice("fastspeech") / "tflite" / "vocoder.tflite"

    def convert(_, path, __):
        with pytest.raises(InputError, match="Another process is writing"):
            export(exported_voice("fastspeech") / "vocoder", out)
        shutil.copy(graph, path)

    monkeypatch.setattr(tflite, "write_tflite", convert)
    export(exported_voice("fastspeech") / "vocoder", out)
    left = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert left == {"voice.json", "vocoder.tflite", "acoustic/CONSENT.txt"}


def test_operations_that_are_not_built_in_are_named(tmp_path):
    class Inverse(Vocoder):
        architecture, context_frames = "inverse", 0

        def infer(self, mel):
            return {"audio": tf.reshape(tf.signal.irfft(tf.complex(mel, mel), [64]), [1, -1])}

    with pytest.raises(RunError, match=r"uses .*IRFFT"):
        tflite.write_tflite(KerasBackend(Inverse(None, tiny_spec())), tmp_path / "a.tflite", None)


@pytest.mark.parametrize(
    ("source", "out", "options", "message"),
    [
        (".", ".", {}, "not an earlier export"),
        (".", "voice.json", {}, "is a file"),
        (".", "app", {}, "Nothing in .* was replaced"),
        ("tflite", "new", {}, "is an export"),
        (".", "new", {"format": "tflight"}, "tflite"),
        (".", "new", {"quantize": "int4"}, "int8"),
        (".", "new", {"format": "savedmodel", "quantize": "int8"}, "Only TFLite"),
    ],
)
def test_mistakes_are_refused(tmp_path, source, out, options, message):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "voice.json").write_text('{"name": "another program\'s"}')
    if out == "voice.json":
        (tmp_path / out).touch()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=message):
        export(exported_voice() / source, tmp_path / out, **options)
    assert set(tmp_path.rglob("*")) == before
