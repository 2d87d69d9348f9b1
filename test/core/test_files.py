import pytest

from tensorflow_tts import InputError
from tensorflow_tts.core.files import atomic_file, remove_partials, write_text
from tensorflow_tts.core.outputs import output_file, staging_folder
from tensorflow_tts.store.export import earlier_files
from tensorflow_tts.store.run import RunFolder


def test_a_failed_write_leaves_the_old_content_and_no_litter(tmp_path):
    path = tmp_path / "folder" / "file"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), staging_folder(path.parent) as folder:
        (folder / "file").write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert set(tmp_path.rglob("*")) == {path, path.parent}


def test_clearing_leftovers_spares_an_output_that_is_being_written(tmp_path):
    leftover = tmp_path / ".weights.0123abcd.partial"
    leftover.touch()
    with output_file(tmp_path / "speech.txt") as partial:
        partial.write_text("whole")
        remove_partials(tmp_path)
    assert (tmp_path / "speech.txt").read_text() == "whole" and not leftover.exists()


def test_a_folder_that_looks_empty_is_taken_as_empty(tmp_path):
    for name in ("desktop.ini", ".DS_Store", "lost+found"):
        (tmp_path / name).touch()
    assert earlier_files(tmp_path) == set() and not RunFolder(tmp_path).exists()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=r"holds notes\.txt,"):
        earlier_files(tmp_path)
