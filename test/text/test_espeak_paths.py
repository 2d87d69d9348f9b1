"""espeak-ng's data under paths that the library cannot open. Windows is emulated."""

import ctypes
import shutil
import sys
import tempfile
from types import SimpleNamespace

import pytest

from tensorflow_tts.core import windows_paths
from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.text import espeak_library

loader = pytest.importorskip("espeakng_loader")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it emulates Windows on Linux")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user's folder with the data and the temporary folder, and no other place to write."""
    home = tmp_path / "Jörg 王"
    (home / "Temp").mkdir(parents=True)
    (home / "data").symlink_to(loader.get_data_path())
    monkeypatch.setattr(tempfile, "tempdir", str(home / "Temp"))
    for name in ("PUBLIC", "PROGRAMDATA"):
        monkeypatch.delenv(name, raising=False)
    return home


def emulate_windows(monkeypatch, short_names):
    def get_short_path(path, buffer, size):
        for long, short in short_names.items():
            path = path.replace(long, short)
        buffer.value = path
        return len(path)

    class AnsiLibrary(ctypes.CDLL):
        def espeak_Initialize(self, mode, length, path, options):
            return self["espeak_Initialize"](mode, length, path.decode("cp1252").encode(), options)

    windll = SimpleNamespace(kernel32=SimpleNamespace(GetShortPathNameW=get_short_path))
    monkeypatch.setattr(ctypes, "windll", windll, raising=False)
    monkeypatch.setattr(ctypes, "CDLL", AnsiLibrary)
    monkeypatch.setattr(windows_paths, "sys", SimpleNamespace(platform="win32"))


def say_tag(data, tmp_path):
    # The library's state is global, so a copy keeps this from the other tests.
    library = shutil.copy(loader.get_library_path(), tmp_path / "library.so")
    espeak = espeak_library.Espeak(str(library), str(data))
    espeak.select("de")
    return espeak.transcribe("Tag").replace("_", "")


def test_windows_uses_the_short_name_and_copies_nothing(home, tmp_path, monkeypatch):
    (tmp_path / "JRG~1").symlink_to(home)
    emulate_windows(monkeypatch, {home.name: "JRG~1"})
    monkeypatch.delattr(shutil, "copytree")
    assert say_tag(home / "data", tmp_path) == "tˈɑːk"


def test_windows_without_short_names_uses_a_public_folder(home, tmp_path, monkeypatch):
    emulate_windows(monkeypatch, {})
    monkeypatch.setenv("PUBLIC", str(tmp_path / "missing"))
    monkeypatch.setenv("PROGRAMDATA", str(tmp_path))
    assert say_tag(home / "data", tmp_path) == "tˈɑːk"
    assert not any((home / "Temp").iterdir())


def test_windows_with_no_ascii_folder_names_the_cause(home, tmp_path, monkeypatch):
    emulate_windows(monkeypatch, {})
    with pytest.raises(SettingsError, match=r"Jörg.*ASCII.*TMPDIR"):
        say_tag(home / "data", tmp_path)


def test_data_under_a_long_path_is_read(home, tmp_path):
    (tmp_path / ("x" * 200)).symlink_to(home)
    assert say_tag(tmp_path / ("x" * 200) / "data", tmp_path) == "tˈɑːk"
