import logging
import os
from pathlib import Path

import pytest
import tensorflow as tf
from support.training import skip_validation


@pytest.fixture(autouse=True)
def toy_installed(tmp_path_factory, monkeypatch, caplog):
    """Install the toy architecture as another package would, for subprocesses too."""
    site = tmp_path_factory.mktemp("site")
    info = site / "toy-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[tensorflow_tts.models]\ntoy = support.toy:ARCHITECTURE\n"
    )
    monkeypatch.syspath_prepend(site)
    tests = Path(__file__).parents[1]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(site), str(tests)]))
    caplog.set_level(logging.INFO, "tensorflow_tts")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def unscored(monkeypatch):
    skip_validation(monkeypatch)


@pytest.fixture(scope="session")
def two_devices():
    return tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
