"""TensorFlow's file access as it is on Windows, where it cannot open every path."""

import ctypes
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf
from support.voices import backend

from tensorflow_tts import InputError
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.datasets.pipeline import Batches, Batching
from tensorflow_tts.export.tflite import write_tflite
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.run import RunFolder
from tensorflow_tts.trainers.metrics import MetricsLogger


@pytest.fixture
def short_names(monkeypatch):
    """Pretend to be Windows, and return the table of the 8.3 names that its disk keeps."""
    names = {}

    def get_short_path(path, buffer, _size):
        for long, short in names.items():
            path = path.replace(long, short)
        buffer.value = path
        return len(path)

    windows = SimpleNamespace(kernel32=SimpleNamespace(GetShortPathNameW=get_short_path))
    monkeypatch.setattr(ctypes, "windll", windows, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    return names


@pytest.fixture
def home(tmp_path):
    (tmp_path / "José").mkdir()
    (tmp_path / "JOSE~1").symlink_to(tmp_path / "José")
    return tmp_path / "José"


def test_a_dump_is_read_without_tensorflows_file_system(dump, home, short_names, monkeypatch):
    data = Dump.open(shutil.copytree(dump, home / "dump"))
    monkeypatch.delattr(tf.io, "read_file")
    clip = data.clips[0]
    (element,) = Batches(data, [clip], ["mel"], Batching(1)).once()
    np.testing.assert_array_equal(element.arrays["mel"][0, : clip.frames], data.load(clip, "mel"))


def test_tensorboard_gets_the_short_name_or_the_cause_is_named(home, short_names, caplog):
    logger = MetricsLogger(RunFolder(home), 1, lambda *_: None)
    logger.record(1, "train", {"loss": 1.0})
    assert "letters outside ASCII" in caplog.text and "disk full" not in caplog.text
    short_names["José"] = "JOSE~1"
    logger.record(2, "train", {"loss": 1.0})
    logger.close()
    assert any((home / "tensorboard" / "train").iterdir())


def test_an_export_names_a_temporary_folder_that_cannot_work(home, request, monkeypatch):
    source = backend("melgan")
    request.getfixturevalue("short_names")
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    with pytest.raises(InputError, match=r"letters outside ASCII\. Set the TEMP variable"):
        write_tflite(source, home / "vocoder.tflite", None)


def test_a_network_path_is_named_as_the_cause(short_names):
    with pytest.raises(InputError, match="is a network path"):
        tensorflow_path(Path("//server/share/voice"))
