import shutil

import pytest
from huggingface_hub import constants
from support.hub import MockHub

from tensorflow_tts.importers import converting
from tensorflow_tts.store.locating import BUNDLED


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A mock hub with two Piper voices. Both caches and the working folder start empty."""
    server = MockHub()
    server.add_piper("de_DE-anna-low", "German", aliases=["de-anna-low"])
    server.add_piper("pt_PT-tugão-medium", "Portuguese", speakers=["rui", "ana"])
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
    for name, value in {
        "ENDPOINT": server.address,
        "HUGGINGFACE_CO_URL_TEMPLATE": template,
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_ENDPOINT", server.address)
    monkeypatch.setenv("TENSORFLOW_TTS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def conversions(monkeypatch):
    """Stands in for the import and the export. Lists the content of each model that it is given."""
    seen = []

    def convert(name, onnx, speakers, folder):
        seen.append(onnx.read_bytes())
        (folder / "tflite").mkdir(parents=True)
        shutil.copy(BUNDLED / "tflite" / "voice.json", folder / "tflite")
        (folder / "tflite" / "graph").write_bytes(seen[-1])
        if speakers:
            names = sorted(path.stem for path in speakers.iterdir())
            (folder / "speakers").write_text(" ".join(names))
            shutil.copy(onnx.parent.parent / "tokenizer.json", folder)

    monkeypatch.setattr(converting, "convert", convert)
    return seen
