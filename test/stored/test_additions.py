"""Folders of the formats and kinds that followed `format-1/` open, and give what they gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import yaml
from stored.make_additions import PRETRAINED, export_output, model_output
from support.training import assert_same, checkpoint, metrics

from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.corpus.segmenting import results
from tensorflow_tts.store import cache
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.export import Manifest, earlier_files
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.voice import VoiceFolder
from tensorflow_tts.store.voice_record import clip_checksums
from tensorflow_tts.trainers import train

FOLDER = Path(__file__).parent / "additions"
EXPORTS = {"exports/onnx": 2, "exports/piper": 2, "exports/fixed-shapes": 2, "voice/tflite": 1}


def assert_recorded(audio, name):
    wanted = np.load(FOLDER / "expected.npz")[name]
    assert wanted.std() > 0.01 * np.abs(wanted).max() > 0
    np.testing.assert_allclose(audio, wanted, atol=0.01 * wanted.std(), rtol=0)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def holds(found, stored):
    """Whether all that was stored was read. A later release may add keys."""
    if not isinstance(stored, dict):
        return json.dumps(found) == json.dumps(stored)
    return all(key in found and holds(found[key], value) for key, value in stored.items())


def described(path):
    data = yaml.safe_load(path.read_bytes())
    return {key: value for key, value in data.items() if key not in ("kind", "format")}


@pytest.mark.parametrize("name", ["styletts2", "voice/end_to_end"])
def test_an_end_to_end_model_gives_its_audio(name):
    model = StoredModel.open(FOLDER / name)
    found = vars(model) | to_dict(model.spec) | {"model": to_dict(model.settings)}
    assert model.role == "end_to_end" and holds(found, described(model.path / "config.yaml"))
    assert_recorded(model_output(model.path), model.path.name)


@pytest.mark.parametrize(("name", "version"), EXPORTS.items())
def test_an_export_speaks_and_knows_its_files(name, version):
    folder = FOLDER / name
    assert json.loads((folder / "voice.json").read_bytes())["format"] == version
    assert earlier_files(folder) == files_in(folder)
    assert_recorded(export_output(folder), name.removeprefix("exports/").partition("/")[0])


def test_a_voice_knows_its_export_and_its_recordings():
    voice = VoiceFolder(FOLDER / "voice")
    assert voice.own_files() == files_in(voice.path)
    assert Manifest.read(voice.path / "tflite").was_made_from("end_to_end", voice.text_model())
    assert holds(to_dict(voice.record()), described(voice.path / "voice.yaml"))
    assert voice.record().recordings == clip_checksums(Dump.open(FOLDER / "dump"))


def test_an_unfinished_job_is_found_with_its_run(tmp_path):
    for name in ("voice", "voice.work"):
        shutil.copytree(FOLDER / name, tmp_path / name)
    voice = VoiceFolder(tmp_path / "voice")
    shutil.copytree(voice.text_model(), voice.work / "end_to_end-1" / "model")
    voice.check([])
    assert holds(to_dict(voice.unfinished()), described(voice.work / "unfinished.yaml"))


def test_a_cached_voice_speaks_by_its_name(tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORFLOW_TTS_CACHE", str(tmp_path))
    entry = tmp_path / "imported-voices" / "piper-xx_XX-tiny-low"
    for name in ("voice/end_to_end", "voice/tflite"):
        shutil.copytree(FOLDER / name, entry / Path(name).name)
    shutil.copy(FOLDER / "cached" / "source.yaml", entry)
    assert cache.find_cached(PRETRAINED) == entry
    assert_recorded(export_output(Path(PRETRAINED)), "voice")


def test_a_segmented_corpus_knows_its_files():
    folder = FOLDER / "segments"
    assert set(results.earlier_files(folder, [Path("talk.wav")])) == files_in(folder)


@pytest.mark.slow
def test_an_end_to_end_run_resumes_with_muon_and_its_discriminator(tmp_path):
    run = shutil.copytree(FOLDER / "run", tmp_path / "run")
    train(run, shutil.copytree(FOLDER / "dump", tmp_path / "dump"), run, steps=2)
    assert [line["step"] for line in metrics(run)] == [1, 2] and metrics(run)[1]["loss"]
    for part in ("model", "discriminator"):
        assert checkpoint(run)[f"optimizer/{part}/iterations"] == 2


@pytest.mark.slow
def test_fine_tuning_takes_up_a_voices_discriminator(tmp_path):
    dump, model = (
        shutil.copytree(FOLDER / "dump", tmp_path / "dump"),
        FOLDER / "voice" / "end_to_end",
    )
    started = checkpoint(train(model, dump, tmp_path / "run", steps=0).path)
    wanted = safetensors.numpy.load_file(model / "discriminator.safetensors")
    assert_same({k: v for k, v in started.items() if k.startswith("discriminator/")}, wanted)
