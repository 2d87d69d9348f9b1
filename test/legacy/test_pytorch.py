"""Reading PyTorch checkpoints. Python's own pickler writes the files, from stand-in classes."""

import collections
import contextlib
import io
import os
import pickle
import sys
import types
import zipfile

import numpy as np
import pytest

from tensorflow_tts import InputError
from tensorflow_tts.legacy.pytorch import read_tensors

VALUES = np.arange(12, dtype="<f4")


class FloatStorage:
    __module__ = "torch"


def _rebuild_tensor_v2():
    raise AssertionError("must not be called")


_rebuild_tensor_v2.__module__ = "torch._utils"


class Reduced:
    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


class Pickler(pickle.Pickler):
    def persistent_id(self, item):
        return ("storage", FloatStorage, "0", "cpu", 12) if item is VALUES else None


def tensor(offset, shape, strides):
    return Reduced(_rebuild_tensor_v2, VALUES, offset, shape, strides, False, {})


@pytest.fixture
def write(tmp_path, monkeypatch):
    for module in ("torch", "torch._utils"):
        monkeypatch.setitem(sys.modules, module, types.SimpleNamespace(**globals()))

    def write(state, protocol=2):
        content, path = io.BytesIO(), tmp_path / "g_0"
        Pickler(content, protocol).dump({"generator": collections.OrderedDict(state), "steps": 5})
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("archive/data.pkl", content.getvalue())
            archive.writestr("archive/data/0", VALUES.tobytes())
        return path

    return write


@pytest.mark.parametrize("protocol", [2, 4])
def test_views_of_a_storage_are_read(write, protocol):
    path = write({"a": tensor(0, (4, 3), (1, 4)), "b": tensor(2, (3,), (2,))}, protocol)
    found = read_tensors(path, "generator")
    np.testing.assert_array_equal(found["a"], VALUES.reshape(3, 4).T)
    np.testing.assert_array_equal(found["b"], VALUES[2:8:2])


@pytest.mark.parametrize(
    "view", [(10, (3,), (1,)), (-1, (3,), (1,)), (3, (3,), (-2,)), (0, (10**9, 10**9), (0, 0))]
)
def test_a_view_outside_its_storage_is_refused(write, view):
    with pytest.raises(InputError, match="damaged"):
        read_tensors(write({"a": tensor(*view)}), "generator")


def test_a_callable_is_named_and_never_run(write, tmp_path):
    action = Reduced(os.mkdir, str(tmp_path / "made"))
    (tmp_path / "bare").write_bytes(pickle.dumps(action))
    for path in (write({"a": action}), tmp_path / "bare"):
        with pytest.raises(InputError, match="mkdir"):
            read_tensors(path, "generator")
    assert not (tmp_path / "made").exists()


def test_damage_is_refused_or_read_but_never_crashes(write):
    path = write({"a": tensor(0, (4, 3), (1, 4))})
    with zipfile.ZipFile(path) as archive:
        content, random = archive.read("archive/data.pkl"), np.random.default_rng(0)
    for place in range(len(content)):
        with zipfile.ZipFile(path, "w") as archive:
            changed = content[:place] + random.bytes(1) + content[place + 1 :]
            archive.writestr("archive/data.pkl", changed)
            archive.writestr("archive/data/0", VALUES.tobytes())
        with contextlib.suppress(InputError):
            read_tensors(path, "generator")
