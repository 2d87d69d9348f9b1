"""The one rule for outputs: replace only what we wrote, never an input, and follow links.

A command calls `check_outputs` before it starts its work. It then writes each file through
`output_file`, or several at once through `staging_folder` and `install`. Library calls such as
`Speech.save` write where they are told, through `output_file` alone.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.core.files import (
    LOCK_NAME,
    PARTIAL,
    PathLike,
    copy_mode,
    is_locked,
    locked,
)
from tensorflow_tts.core.ownership import is_replaceable

_STAGING = ".tensorflow-tts-"


def check_outputs(
    named: Iterable[PathLike | None],
    inputs: Iterable[PathLike | None] = (),
    *,
    generated: Iterable[Path] = (),
) -> None:
    """Refuse output files that would destroy something. Entries that are None are passed over.

    Args:
        named: Files that the user named. Such a file may also be a placeholder with no content.
        inputs: Files that the command reads. They are refused even if we wrote them.
        generated: Files that we name ourselves, inside a folder that the user named.
    """
    outputs = [(Path(path), True) for path in named if path is not None]
    outputs += [(path, False) for path in generated]
    targets: set[Path] = set()
    replaced = {}
    for path, is_named in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if _is_stream(path):
            continue
        target = Path(os.path.realpath(path))
        if target in targets:
            raise InputError(f"{path} is named twice. Give each output its own file.")
        if blocker := next((parent for parent in target.parents if parent.is_file()), None):
            raise InputError(f"Cannot write {path}: {blocker} is not a folder. Check the path.")
        targets.add(target)
        if path.exists():
            replaced[_identity(path)] = path, is_named
    for source in inputs if replaced else ():
        if source is not None and Path(source).exists() and _identity(source) in replaced:
            path, _ = replaced[_identity(source)]
            raise InputError(
                f"This would overwrite {path}, an input of the command. Use another name."
            )
    if foreign := [
        path for path, is_named in replaced.values() if not is_replaceable(path, is_named)
    ]:
        raise InputError(
            f"This would overwrite {listing(foreign)}, which tensorflow-tts did not write. "
            "Write somewhere else, or delete that first."
        )
    for folder in {target.parent for target in targets}:
        _remove_abandoned(folder)


@contextlib.contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path whose content goes to `path` if the block succeeds.

    A symbolic link stays and its target is replaced, a pipe or device is written to, and an
    existing file keeps its permissions.
    """
    if _is_stream(path):
        # Audio encoders go back to finish a header, which a pipe does not allow.
        with tempfile.TemporaryDirectory() as folder:
            partial = Path(folder, path.name)
            yield partial
            with partial.open("rb") as content, path.open("ab") as stream:
                shutil.copyfileobj(content, stream)
        return
    target = Path(os.path.realpath(path))
    with _staging(target.parent) as stage:
        partial = stage / target.name
        yield partial
        copy_mode(target, partial)
        partial.replace(target)


def write_output(path: PathLike, text: str) -> None:
    """Write a whole UTF-8 file through `output_file`."""
    with output_file(Path(path)) as partial:
        partial.write_bytes(text.encode("utf-8"))


@contextlib.contextmanager
def staging_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, hidden inside `folder`, in which to prepare files for `install`.

    A second writer is refused, and a `folder` that was made for nothing is removed again.
    """
    existed = folder.exists()
    try:
        with _staging(folder) as stage:
            if _remove_abandoned(folder) != [stage.parent]:
                raise StoredError(
                    f"Another process is writing to {folder}. "
                    "Wait for it, stop it, or use another folder."
                )
            yield stage
    finally:
        if not existed:
            with contextlib.suppress(OSError):
                folder.rmdir()


def install(stage: Path, folder: Path, earlier: Collection[str] = ()) -> None:
    """Move staged files into a folder, in place of our earlier ones. All other files stay.

    Args:
        stage: From `staging_folder`.
        folder: The destination.
        earlier: Relative paths of the files that we wrote there before.
    """
    names = [path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file()]
    check_replaceable(folder, names, earlier)
    # Descriptions come last, so that none names a file that is not there yet.
    for name in sorted(names, key=lambda name: name.endswith((".json", ".yaml"))):
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        copy_mode(target, stage / name)
        shutil.move(stage / name, target)
    for name in set(earlier).difference(names):
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with contextlib.suppress(OSError):
                (folder / parent).rmdir()


def check_replaceable(folder: Path, names: Collection[str], earlier: Collection[str]) -> None:
    """Refuse to write files whose places are taken by anything but our `earlier` files."""
    taken = {name for name in names if name not in earlier and (folder / name).exists()}
    taken |= {str(up) for name in names for up in Path(name).parents if (folder / up).is_file()}
    if taken:
        raise StoredError(
            f"{folder} holds {listing(sorted(taken))}, which tensorflow-tts did not write there. "
            "Move that away, or give a new folder."
        )


def _is_stream(path: Path) -> bool:
    # /dev/stdout may lead to a regular file, but the shell has that open and it must stay in place.
    is_descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (path.exists() and not path.is_file())


def _identity(path: PathLike) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino


@contextlib.contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Yield a private folder. It is locked while in use, so that one left by a crash is known."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        holder = Path(tempfile.mkdtemp(PARTIAL, _STAGING, folder.resolve()))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    try:
        with locked(holder):
            (holder / "files").mkdir()
            yield holder / "files"
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def _remove_abandoned(folder: Path) -> list[Path]:
    """Delete the staging folders of writers that were killed, and return those still in use."""
    in_use = []
    for holder in folder.resolve().glob(f"{_STAGING}*{PARTIAL}"):
        # Another user's cannot be read. Its writer makes `files` only once it holds the lock.
        with contextlib.suppress(OSError):
            if not (holder / "files").is_dir():
                continue
            if is_locked(holder / LOCK_NAME):
                in_use.append(holder)
            else:
                shutil.rmtree(holder)
    return in_use
