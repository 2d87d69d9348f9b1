import pytest

from tensorflow_tts.core.files import atomic_file, atomic_folder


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
