"""Which files of a folder a new export may replace: an earlier export's, and no others."""

from pathlib import Path

from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.store.export import MANIFEST, Manifest

# The files that TensorFlow puts in a SavedModel's folder.
_SAVED_MODEL = ("saved_model.pb", "fingerprint.pb", "variables/variables.*")


def earlier_files(out: Path) -> set[str]:
    """Return the earlier export's files, relative to `out`. Refuse a folder with another use."""
    if blocker := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise StoredError(f"{blocker} is a file, but an export is a folder. Give a new folder.")
    if not (out / MANIFEST).exists():
        if names := sorted(path.name for path in out.glob("*") if not path.name.startswith(".")):
            raise StoredError(
                f"{out} holds {listing(names)}, and is not an earlier export. "
                "Give a new or empty folder."
            )
        return set()
    try:
        paths = [out / name for name in Manifest.read(out).files()]
    except InputError as error:
        raise StoredError(f"Nothing in {out} was replaced; give a new folder. {error}") from None
    for folder in [path for path in paths if path.is_dir()]:
        paths += [path for pattern in _SAVED_MODEL for path in folder.glob(pattern)]
    # A link may lead to files that belong to something else.
    own = (path for path in paths if path.parent.resolve().is_relative_to(out.resolve()))
    return {path.relative_to(out).as_posix() for path in own if path.is_file()}
