"""Putting an export in its folder. It may replace an earlier export's files, and no others."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.synthesis.exported import MANIFEST, Manifest


def earlier_files(out: Path) -> set[str]:
    """Return the names that a new export may replace. Refuse a folder that is used otherwise."""
    if blocker := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise StoredError(f"{blocker} is a file, but an export is a folder. Give a new folder.")
    if (out / MANIFEST).exists():
        try:
            return Manifest.read(out).files()
        except InputError as error:
            raise StoredError(
                f"Nothing in {out} was replaced; give a new folder. {error}"
            ) from None
    if names := sorted(path.name for path in out.glob("*") if not path.name.startswith(".")):
        raise StoredError(
            f"{out} holds {listing(names)}, and is not an earlier export. "
            "Give a new or empty folder."
        )
    return set()


@contextlib.contextmanager
def staged(out: Path) -> Iterator[Path]:
    """Yield an empty folder whose content moves into `out` if the block succeeds."""
    earlier, is_new = earlier_files(out), not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(".partial", ".export.", out) as name:
            yield Path(name)
            _move(Path(name), out, earlier)
    finally:
        if is_new and not any(out.iterdir()):
            out.rmdir()


def _move(stage: Path, out: Path, earlier: set[str]) -> None:
    names = {path.name for path in stage.iterdir()}
    if taken := sorted(name for name in names - earlier if (out / name).exists()):
        raise StoredError(
            f"{out} holds {listing(taken)}, which the earlier export did not write. "
            "Move that away, or give a new folder."
        )
    for name in earlier:
        path = out / name
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif name not in names:
            path.unlink(missing_ok=True)
    # The description comes last, so that it never names a file that is not there yet.
    for name in sorted(names, key=lambda name: name == MANIFEST):
        (stage / name).replace(out / name)
