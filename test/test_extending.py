"""The package of docs/extending.md, built and installed as its author would."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
from support.training import metrics

from tensorflow_tts import Voice, extending
from tensorflow_tts.export import export
from tensorflow_tts.trainers import train

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
FILES = dict(re.findall(r"^`(\S+)` [^\n]*:\n\n```\w+\n(.*?)^```", PAGE, re.S | re.M))


def install(source, site):
    for name, text in FILES.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)


def test_a_package_of_under_100_lines_trains_exports_and_speaks(dump, tmp_path, monkeypatch):
    assert len(FILES) == 3 and sum(text.count("\n") for text in FILES.values()) < 100
    install(tmp_path / "source", tmp_path / "site")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path / "site")
        changes = {"train.log_every": 1, "train.optimizer.learning_rate": 0.01}
        run = train("plain", dump, tmp_path / "run", steps=30, overrides=changes).path
        wanted = Voice.load(run).synthesize("Hello.", speaker="low", speed=0.5)
        export(run, tmp_path / "voice")

    losses = [line["mel"] for line in metrics(run)]
    assert np.mean(losses[-5:]) < 0.8 * np.mean(losses[:5])
    found = Voice.load(tmp_path / "voice").synthesize("Hello.", speaker="low", speed=0.5)
    assert found.words == wanted.words and found.audio.std() > 0


def test_every_public_name_is_on_the_page():
    assert not [name for name in extending.__all__ if not re.search(rf"\b{name}\b", PAGE)]
