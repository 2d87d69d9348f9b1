import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from ai_edge_litert import schema_py_generated as schema
from hypothesis import given
from hypothesis import strategies as st
from support.deploying import example_program, write_rich_voice
from support.models import lively_model, tiny_spec
from support.voices import bundled_with_fixed_shapes

from tensorflow_tts import InputError, Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.export import export, fixed_shapes
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.store.locating import BUNDLED
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.loading import find_voice, open_backends, open_models
from tensorflow_tts.synthesis.vocoding import vocode
from tensorflow_tts.synthesis.windows import windows

# Shorter than the smallest window, usual, and longer than the largest.
SENTENCES = (("A", 10), ("Hello, world.", 1), ("The quick brown fox jumps over the dog.", 0.3))


def export_with_few_sizes(source, out):
    """Each size costs a trace and a conversion, and small ones make more windows."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fixed_shapes, "token_sizes", lambda _: (48,))
        patch.setattr(fixed_shapes, "frame_sizes", lambda context: (80,) if context else (64, 768))
        patch.setattr(fixed_shapes, "audio_sizes", lambda context: (2 * context + 24,))
        return export(source, out, fixed_shapes=True).path


def assert_same_audio(found, wanted, source):
    # Pulses move a little, since their phase sums the rounding of the pitch.
    vocoder = find_voice(source)[1]
    limit = 0.02 * np.abs(wanted).max() if vocoder and "phase" in vocoder.inputs else 1e-4
    np.testing.assert_allclose(found, wanted, atol=limit, rtol=0)


def assert_speaks_alike(folder, source):
    fixed, free = Voice.load(folder), Voice.load(source)
    for text, speed in SENTENCES:
        options = {"speed": speed, "speaker": free.speakers[-1], "seed": 3}
        streamed = np.concatenate([chunk.audio for chunk in fixed.stream(text, **options)])
        assert_same_audio(streamed, free.synthesize(text, **options).audio, source)


def assert_static(folder):
    for path in folder.glob("*.tflite"):
        model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
        for tensor in (tensor for graph in model.subgraphs for tensor in graph.tensors):
            assert tensor.shapeSignature is None or min(tensor.shapeSignature, default=0) >= 0
        assert len(model.subgraphs) == len(model.signatureDefs)
        assert not any(code.customCode for code in model.operatorCodes)


def assert_runs_on_compiled_model(folder, source, out, speed):
    program = example_program("fixed-shapes.md")
    subprocess.run([sys.executable, "-c", program, folder, str(speed), out], check=True, timeout=99)
    first, second = open_models(*find_voice(source))
    values = {name: control.default for name, control in first.info.controls.items()}
    values |= {"ids": Manifest.read(folder).examples[0].ids, "speaker": 0, "seed": 0}
    wanted = np.concatenate(
        list(vocode(second, run_one(first, values | {"speed": speed}), 0, False))
    )
    assert_same_audio(soundfile.read(out)[0], np.clip(wanted, -1, 1), source)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_rich_voice(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def folder(source, tmp_path_factory):
    return export_with_few_sizes(source, tmp_path_factory.mktemp("fixed"))


@pytest.mark.slow
def test_it_is_static_and_speaks_as_its_source(folder, source):
    assert_static(folder)
    assert_speaks_alike(folder, source)
    assert json.loads((folder / "voice.json").read_bytes())["format"] == 2


@pytest.mark.slow
def test_too_many_tokens_are_refused(folder):
    (backend,) = open_backends(find_voice(folder)[0])
    with pytest.raises(InputError, match="at most 48 tokens"):
        run_one(backend, {"ids": [5] * 49, "speaker": 0, "speed": 1, "pitch": 0})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("acoustic", lambda stages: stages.pop("frames"), "a stage is missing"),
        ("acoustic", lambda stages: stages["frames"].update(context_frames=40), "sizes must"),
        ("acoustic", lambda stages: stages["tokens"].update(sizes=[]), "sizes must"),
        ("acoustic", lambda stages: stages["tokens"].update(sizes=[50]), "not the model"),
        ("vocoder", lambda stages: stages["audio"].update(context_frames=None), "does not fit"),
    ],
)
def test_stages_that_cannot_work_are_refused(folder, tmp_path, part, change, message):
    copy = shutil.copytree(folder, tmp_path / "copy")
    voice = json.loads((copy / "voice.json").read_bytes())
    change(voice[part]["stages"])
    (copy / "voice.json").write_text(json.dumps(voice))
    with pytest.raises(InputError, match=message):
        Voice.load(copy)


def test_other_models_and_formats_are_refused(tmp_path, capsys):
    save_model(lively_model("glow-tts"), tmp_path / "model")
    assert main(["export", str(tmp_path / "model"), str(tmp_path / "out"), "--fixed-shapes"]) == 2
    assert "a glow-tts model, which cannot have fixed shapes" in capsys.readouterr().err
    with pytest.raises(InputError, match="Only TFLite"):
        export("bundled", tmp_path / "out", format="onnx", fixed_shapes=True)
    assert not (tmp_path / "out").exists()


@given(st.integers(1, 3000), st.integers(0, 60), st.booleans(), st.booleans())
def test_windows_keep_each_frame_once_and_with_its_context(count, context, for_audio, live):
    sizes = (fixed_shapes.audio_sizes if for_audio else fixed_shapes.frame_sizes)(context)
    planned = list(windows(count, sizes, context, live))
    assert [frame for each in planned for frame in range(each.start, each.end)] == [*range(count)]
    for left, size, start, end in planned:
        assert size in sizes and left <= max(start - context, 0)
        assert left + size >= min(end + context, count)


def test_attention_gets_one_window_whenever_a_size_holds_the_sentence():
    sizes = fixed_shapes.frame_sizes(None)
    assert all(len(list(windows(count, sizes, None))) == 1 for count in range(1, sizes[-1] + 1))
    assert [each.end for each in windows(5000, sizes, None)] == [3584, 5000]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reader", "changes", "vocoder"),
    [
        ("fastspeech", {}, "melgan"),
        ("fastspeech2", {"pitch_level": "token", "postnet.layers": 2}, "hifigan"),
        ("fastspeech2", {}, "parallel-wavegan"),
        ("speedyspeech", {"decoder.layers": 2}, "mb-melgan"),
        ("vits", {"encoder.block": "relative"}, None),
    ],
)
def test_every_model_speaks_as_its_source(reader, changes, vocoder, tmp_path):
    spec = tiny_spec(speakers=("ann",) if reader == "fastspeech" else ("ann", "bob"))
    source = tmp_path / "voice"
    save_model(lively_model(reader, spec, changes), source / "acoustic" if vocoder else source)
    if vocoder:
        save_model(lively_model(vocoder), source / "vocoder")
    folder = export_with_few_sizes(source, tmp_path / "out")
    assert_static(folder)
    assert_speaks_alike(folder, source)
    if reader in ("fastspeech", "vits"):
        assert_runs_on_compiled_model(folder, source, tmp_path / "a.wav", 0.5)


@pytest.mark.slow
def test_the_bundled_voice_runs_on_compiled_model_with_one_copy_of_its_weights(tmp_path):
    folder = bundled_with_fixed_shapes()
    assert_static(folder)
    weights = (BUNDLED / "acoustic/model.safetensors").stat().st_size
    assert (folder / "acoustic.tflite").stat().st_size < 1.25 * weights
    assert_speaks_alike(folder, "bundled")
    for speed in (1, 0.15):
        assert_runs_on_compiled_model(folder, "bundled", tmp_path / "a.wav", speed)
