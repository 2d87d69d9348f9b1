"""Writing a dump: checking and locking its folder, its journal, and its files."""

import contextlib
import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.core.files import (
    LOCK_NAME,
    SYSTEM_LITTER,
    is_being_read,
    locked,
    remove_partials,
    write_bytes,
    write_text,
)
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.store.dump import (
    ARRAYS,
    FORMAT,
    JOURNAL,
    MANIFEST,
    METADATA,
    Clip,
    DumpInfo,
    array_name,
)
from tensorflow_tts.store.metadata import read_metadata, write_metadata

SKIPPED = "skipped.tsv"

_HARMLESS = {LOCK_NAME, ".DS_Store", ".gitkeep", *SYSTEM_LITTER}


def check_destination(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuse a folder in which a dump could overwrite or delete something of the user's."""
    advice = "Give a new or empty folder for the dump, as the last argument."
    if not folder.exists():
        return
    if not folder.is_dir():
        raise StoredError(f"{folder} is a file. {advice}")
    for path in inputs:
        if path.resolve().is_relative_to(folder.resolve()):
            raise StoredError(f"The dump would be written over its own input, {path}. {advice}")
    ours = (folder / JOURNAL).is_file()
    if (folder / METADATA).is_file():
        try:
            read_metadata(folder / METADATA, "dump", FORMAT)
        except InputError as error:
            # A damaged description of ours is written again. One of a newer format is not.
            if isinstance(error, StoredError) or not ours:
                raise StoredError(f"{error} {advice}") from None
    elif not ours:
        others = sorted(path.name for path in folder.iterdir() if path.name not in _HARMLESS)
        if others:
            raise StoredError(f"{folder} is not a dump, and holds {listing(others)}. {advice}")


def require_unused(folder: Path) -> None:
    """Refuse to rewrite a dump that a run is reading."""
    if is_being_read(folder):
        raise StoredError(
            f"A run is training on {folder}, so it was not changed. "
            "Wait for the run or stop it, or use another folder."
        )


@contextlib.contextmanager
def unfinished(folder: Path) -> Iterator[None]:
    """Lock a folder and take its description away, so that nothing mistakes it for a whole dump."""
    with locked(folder):
        require_unused(folder)
        (folder / JOURNAL).touch()
        (folder / METADATA).unlink(missing_ok=True)
        remove_partials(folder)
        yield


def read_journal(folder: Path) -> dict[str, str]:
    """Return the latest digest of each clip, passing over any line that a crash cut short."""
    digests = {}
    with (folder / JOURNAL).open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError, TypeError):
                clip_id, digest = json.loads(line)
                digests[clip_id] = digest
    return digests


def append_journal(folder: Path, clip_id: str, digest: str) -> None:
    """Record one finished clip."""
    with (folder / JOURNAL).open("a", encoding="utf-8") as journal:
        # The line break comes first, to end whatever a crash left unfinished.
        journal.write("\n" + json.dumps([clip_id, digest]))


def write_journal(folder: Path, digests: Mapping[str, str]) -> None:
    """Replace the journal with one line for each clip."""
    write_text(folder / JOURNAL, "\n".join(map(json.dumps, digests.items())))


def array_bytes(array: np.ndarray) -> bytes:
    """Return a `.npy` file in C order, with any numbers as little-endian int32 or float32."""
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(array, {"i": "<i4", "f": "<f4"}.get(array.dtype.kind)))
    return file.getvalue()


def store_array(path: Path, array: np.ndarray) -> None:
    """Write an array, unless the file already holds it."""
    data = array_bytes(array)
    if not path.is_file() or path.read_bytes() != data:
        write_bytes(path, data)


def remove_stale(folder: Path, clips: Sequence[Clip], arrays: Collection[str]) -> None:
    """Delete arrays other than these of these clips, and the folders that this empties."""
    for split in ("train", "valid"):
        for array, (subfolder, suffix) in ARRAYS.items():
            wanted = {
                name.casefold(): name
                for clip in clips
                if clip.split == split and array in arrays
                for name in [array_name(split, clip.id, array)]
            }
            for path in list((folder / split / subfolder).glob(f"*-{suffix}.npy")):
                found = f"{split}/{subfolder}/{path.name}"
                # Where case is ignored, a renamed clip's files keep their earlier spelling.
                name = wanted.get(found.casefold())
                if name is None or not (name == found or path.samefile(folder / name)):
                    path.unlink()
            with contextlib.suppress(OSError):
                (folder / split / subfolder).rmdir()
        with contextlib.suppress(OSError):
            (folder / split).rmdir()


def write_manifest(folder: Path, clips: Sequence[Clip]) -> None:
    """Write the list of clips, and the ids of each split."""
    for split in ("train", "valid"):
        ids = np.array([clip.id for clip in clips if clip.split == split], dtype=str)
        store_array(folder / f"{split}_utt_ids.npy", ids)
    # A run knows its dump by the manifest's checksum, so a key that is not in use stays out.
    rows = ({key: value for key, value in vars(c).items() if value is not None} for c in clips)
    write_text(folder / MANIFEST, "".join(json.dumps(row) + "\n" for row in rows))


def write_info(folder: Path, info: DumpInfo) -> None:
    """Write `dump.yaml`, which marks the dump as finished."""
    write_metadata(folder / METADATA, "dump", FORMAT, to_dict(info))


def write_skipped(folder: Path, skipped: Iterable[Sequence[object]]) -> None:
    """Write the table of corpus rows that were left out."""
    rows = [("file", "line", "id", "reason", "detail"), *skipped]
    text = "".join("\t".join(map(_cell, row)) + "\n" for row in rows)
    write_bytes(folder / SKIPPED, text.encode("utf-8", "backslashreplace"))


def _cell(value: object) -> str:
    """Return text that a spreadsheet shows in one cell, and does not run as a formula."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@", '"')) else text
