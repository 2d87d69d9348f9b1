"""Real models, found by their folders and run through each back end."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.marks import only_usual
from support.models import FEATURES, VOCODERS, tiny_model, tiny_spec
from support.voices import PAIRS, backend, exported_voice, write_voice

from tensorflow_tts import InputError, Voice
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.store.metadata import write_metadata
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.loading import find_voice
from tensorflow_tts.synthesis.vocoding import vocode

TEXT = "A first sentence that runs on for quite a while, and then ends. Another."


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(exported_voice(), tmp_path / "voice")


@pytest.mark.parametrize("acoustic", only_usual(name for name in PAIRS if PAIRS[name]))
def test_an_export_speaks_as_its_models_do(acoustic):
    live = Voice(backend(acoustic), backend(PAIRS[acoustic]))
    speed = 0.8 if "speed" in backend(acoustic).info.inputs else 1
    wanted = live.synthesize(TEXT, speaker="bob", speed=speed)
    found = Voice.load(exported_voice(acoustic)).synthesize(TEXT, speaker="bob", speed=speed)
    assert found.words == wanted.words and wanted.audio.std() > 0.01
    np.testing.assert_allclose(found.audio, wanted.audio, atol=1e-4)


@pytest.mark.parametrize("vocoder", VOCODERS)
@pytest.mark.parametrize("frames", [1, 33, 600])
def test_chunks_join_to_the_vocoders_one_shot_audio(vocoder, frames):
    random = np.random.default_rng(0)
    inputs = {
        "mel": random.normal(-5, 2, (frames, FEATURES.bands)),
        "f0": random.choice([0.0, 120, 125, 130], frames),
        "phase": random.random(frames),
        "noise": random.normal(size=(frames, FEATURES.hop)),
    }
    joined = np.concatenate(list(vocode(backend(vocoder), inputs, 0, low_latency=True)))
    np.testing.assert_allclose(joined, run_one(backend(vocoder), inputs)["audio"], atol=1e-5)


def test_controls_reach_the_model():
    voice = Voice.load(exported_voice())
    plain = voice.synthesize(TEXT).audio
    assert len(voice.synthesize(TEXT, speed=0.5).audio) / len(plain) == pytest.approx(2, rel=0.1)
    for options in ({"pitch": 4}, {"speaker": "bob"}):
        assert not np.array_equal(voice.synthesize(TEXT, **options).audio, plain)
    np.testing.assert_array_equal(voice.synthesize(TEXT).audio, plain)


def test_a_sentence_sounds_the_same_alone_and_after_another():
    voice = Voice.load(exported_voice())
    alone = voice.synthesize(TEXT).audio
    np.testing.assert_allclose(
        voice.synthesize(f"Hi. {TEXT}").audio[-len(alone) :], alone, atol=1e-5
    )


def test_threads_share_one_voice():
    voice, texts = Voice.load(exported_voice()), ["word " * count for count in range(1, 25)]
    wanted = [voice.synthesize(text).audio for text in texts]
    with ThreadPoolExecutor(6) as pool:
        for speech, audio in zip(pool.map(voice.synthesize, texts), wanted, strict=True):
            np.testing.assert_array_equal(speech.audio, audio)


def test_every_kind_of_folder_is_found(copy, tmp_path, caplog):
    def found(*paths):
        sources = find_voice(*paths)
        return [source.path.relative_to(tmp_path).as_posix() for source in sources if source]

    run = tmp_path / "run"
    write_metadata(run / "config.yaml", "run", 1, {})
    with pytest.raises(InputError, match="no model yet"):
        found(run)
    shutil.copytree(copy / "vocoder", run / "model")
    graphs = ["voice/tflite/acoustic.tflite", "voice/tflite/vocoder.tflite"]
    assert found(copy) == found(copy / "tflite") == found(copy / "tflite/voice.json") == graphs
    assert found(copy, "griffin-lim") == graphs[:1]
    assert found(copy, run) == [graphs[0], "run/model"]
    assert found(copy / "acoustic", copy) == ["voice/acoustic", graphs[1]]
    shutil.rmtree(copy / "tflite")
    assert found(copy) == ["voice/acoustic", "voice/vocoder"]
    assert not caplog.messages


def runtimes(voice):
    return [source.runtime for source in find_voice(voice)]


def test_weights_that_are_newer_than_the_export_speak(copy, caplog):
    save_model(backend("melgan").model, copy / "vocoder")
    for path in (copy / "vocoder").iterdir():
        os.utime(path, (0, 0))
    wanted = Voice(backend("fastspeech2"), backend("melgan")).synthesize(TEXT).audio
    np.testing.assert_allclose(Voice.load(copy).synthesize(TEXT).audio, wanted, atol=1e-4)
    assert f"tensorflow-tts export {copy} {copy / 'tflite'}" in caplog.text
    assert runtimes(copy) == ["tflite", "keras"]


@pytest.mark.parametrize("has_checksum", [True, False])
def test_an_export_follows_the_config_but_not_its_line_ends(copy, has_checksum):
    if not has_checksum:
        manifest = json.loads((copy / "tflite/voice.json").read_text("utf-8"))
        del manifest["config_crc32"]
        (copy / "tflite/voice.json").write_text(json.dumps(manifest))
    config = copy / "acoustic/config.yaml"
    config.write_bytes(config.read_bytes().replace(b"\n", b"\r\n"))
    assert runtimes(copy) == ["tflite", "tflite"]
    config.write_bytes(config.read_bytes().replace(b"bob", b"rob"))
    assert runtimes(copy) == ["keras", "tflite"]


def test_a_vocoder_that_was_added_after_the_export_speaks(copy):
    manifest = json.loads((copy / "tflite/voice.json").read_text("utf-8"))
    (copy / "tflite/voice.json").write_text(json.dumps(manifest | {"vocoder": None}))
    assert runtimes(copy) == ["tflite", "keras"]
    shutil.rmtree(copy / "acoustic")
    shutil.rmtree(copy / "vocoder")
    assert find_voice(copy)[0].runtime == "tflite"


def test_a_stale_export_does_not_speak_where_tensorflow_is_absent(copy, monkeypatch):
    save_model(backend("melgan").model, copy / "vocoder")
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with pytest.raises(InputError, match="needs TensorFlow"):
        Voice.load(copy)


def test_loading_leaves_standard_error_alone(capfd, monkeypatch):
    voice, read_bytes = exported_voice(), Path.read_bytes

    def read_and_log(path):
        if path.suffix == ".tflite":
            os.write(2, b"A log line of the host program.\n")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", read_and_log)
    Voice.load(voice)
    assert capfd.readouterr().err.count("A log line of the host program.") == 2


def test_other_features_are_refused_before_loading(tmp_path):
    save_model(tiny_model("melgan", tiny_spec(features=replace(FEATURES, bands=24))), tmp_path)
    with pytest.raises(InputError, match="bands is 24 for the vocoder and 20"):
        find_voice(exported_voice(), tmp_path)


def test_a_vocoder_that_needs_more_than_the_model_gives_is_refused_before_loading(tmp_path):
    voice = write_voice(tmp_path, "fastspeech", "source-filter")
    with pytest.raises(InputError, match="needs f0"):
        find_voice(voice)
    with pytest.raises(InputError, match="is an acoustic model, not a vocoder"):
        find_voice(voice, voice / "acoustic")
    with pytest.raises(InputError, match="is a vocoder, which cannot read text"):
        find_voice(voice / "vocoder", voice)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(format=99), "format 99"),
        (lambda data: data.update(speakers=[]), "speakers is missing"),
        (lambda data: data["acoustic"].update(file="../x.tflite"), "beside voice.json"),
        (lambda data: data["acoustic"].update(file="vocoder.tflite"), "not the model"),
        (lambda data: data["acoustic"].update(file="gone.tflite"), "Cannot load"),
    ],
)
def test_a_wrong_description_is_refused(copy, change, message):
    path = copy / "tflite" / "voice.json"
    data = json.loads(path.read_text("utf-8"))
    change(data)
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match=message):
        Voice.load(copy)


@pytest.mark.parametrize("name", ["voice.json", "acoustic.tflite"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_file_is_named(copy, name, kept):
    path = copy / "tflite" / name
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        Voice.load(copy)
