from pathlib import Path

import pytest

from tensorflow_tts.core.files import atomic_file, atomic_folder, remove_partials
from tensorflow_tts.core.outputs import output_file


def test_a_failed_write_leaves_the_old_content_and_no_litter(tmp_path):
    path = tmp_path / "folder" / "file"
    with atomic_folder(path.parent) as folder:
        (folder / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), atomic_folder(path.parent) as folder:
        (folder / "file").write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert set(tmp_path.rglob("*")) == {path, path.parent}


def test_a_folder_that_cannot_take_its_place_gives_the_old_one_back(tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "old").touch()
    rename = Path.rename

    def refuse_the_new(source, target):
        if source == partial:
            raise PermissionError
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refuse_the_new)
    with pytest.raises(PermissionError), atomic_folder(tmp_path / "folder") as partial:
        (partial / "new").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "old"]


def test_clearing_leftovers_spares_an_output_that_is_being_written(tmp_path):
    leftover = tmp_path / ".weights.0123abcd.partial"
    leftover.touch()
    with output_file(tmp_path / "speech.txt") as partial:
        partial.write_text("whole")
        remove_partials(tmp_path)
    assert (tmp_path / "speech.txt").read_text() == "whole" and not leftover.exists()
