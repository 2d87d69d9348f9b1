"""The package of docs/extending.md, built and installed as its author would."""

import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support.manual import ROOT
from support.training import metrics

from tensorflow_tts import Voice, extending
from tensorflow_tts.export import export
from tensorflow_tts.trainers import train

PAGE = (ROOT / "docs" / "extending.md").read_text("utf-8")
DOCUMENTED = dict(re.findall(r"^`(\S+)` [^\n]*:\n\n```\w+\n(.*?)^```", PAGE, re.S | re.M))
WITH_KERAS_LAYERS = {
    name: (ROOT / "test" / "extension_with_keras_layers" / name).read_text("utf-8")
    for name in ("pyproject.toml", "plain_tts/plain.yaml", "plain_tts/__init__.py")
}


def install(files, source, site):
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(DOCUMENTED, id="documented"),
        pytest.param(WITH_KERAS_LAYERS, id="with-keras-layers", marks=pytest.mark.slow),
    ],
)
def test_a_package_of_under_100_lines_trains_exports_and_speaks(files, dump, tmp_path, monkeypatch):
    assert len(files) == 3 and sum(text.count("\n") for text in files.values()) < 100
    install(files, tmp_path / "source", tmp_path / "site")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path / "site")
        try:
            changes = {"train.log_every": 1, "train.optimizer.learning_rate": 0.01}
            run = train("plain", dump, tmp_path / "run", steps=30, overrides=changes).path
            wanted = Voice.load(run).synthesize("Hello.", speaker="low", speed=0.5)
            export(run, tmp_path / "voice")
        finally:
            # Both packages have this name, and the export must speak without either.
            sys.modules.pop("plain_tts", None)

    losses = [line["mel"] for line in metrics(run)]
    assert np.mean(losses[-5:]) < 0.8 * np.mean(losses[:5])
    found = Voice.load(tmp_path / "voice").synthesize("Hello.", speaker="low", speed=0.5)
    assert found.words == wanted.words and found.audio.std() > 0


def test_every_public_name_is_on_the_page():
    assert not [name for name in extending.__all__ if not re.search(rf"\b{name}\b", PAGE)]
