"""Paths, and atomic writes and locks for the files inside the folders that we own."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from tensorflow_tts.core.errors import StoredError

PathLike = str | os.PathLike[str]

PARTIAL = ".partial"
LOCK_NAME = ".lock"
# What a file manager or a file system puts in a folder that its owner sees as empty.
SYSTEM_LITTER = ("Thumbs.db", "desktop.ini", "lost+found")


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """Return one path, or several, as a list."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def visible_names(folder: Path) -> list[str]:
    """Return what a folder holds, if it exists, without hidden files and system litter."""
    return sorted(path.name for path in folder.glob("[!.]*") if path.name not in SYSTEM_LITTER)


@contextlib.contextmanager
def atomic_file(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds.

    Args:
        path: The file to write. Its folder is made if need be.
        durable: Wait for the disk before renaming, so that a power cut cannot empty the file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:40]}.{uuid.uuid4().hex[:8]}{PARTIAL}")
    try:
        yield partial
        if durable:
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        copy_mode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def copy_mode(old: Path, new: Path) -> None:
    """Give a new file the permissions of the one that it will replace, if there is one."""
    with contextlib.suppress(FileNotFoundError, PermissionError):
        shutil.copymode(old, new)


def write_bytes(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write a whole file atomically."""
    with atomic_file(path, durable=durable) as partial:
        partial.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    """Write a whole UTF-8 file atomically."""
    write_bytes(path, text.encode("utf-8"))


def remove_partials(folder: Path) -> None:
    """Delete the temporary files that a killed writer left under a folder that we have locked."""
    # The pattern leaves out staging folders, in which another command may be writing an output.
    for path in list(folder.rglob(f".*.*{PARTIAL}")):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer of a folder. The system frees the lock if the process dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK_NAME)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise StoredError(
            f"Another process is writing to {folder}. Wait for it, stop it, or use another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    """Whether a process, this one included, holds a lock file."""
    try:
        with filelock.FileLock(path, timeout=0):
            return False
    except filelock.Timeout:
        return True


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Lock a folder, and leave no trace of a new one if the work is refused before it writes."""
    existed = folder.exists()
    with locked(folder):
        try:
            yield
        finally:
            if not existed and {path.name for path in folder.iterdir()} <= {LOCK_NAME}:
                with contextlib.suppress(OSError):
                    (folder / LOCK_NAME).unlink(missing_ok=True)
                    folder.rmdir()


@contextlib.contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Announce that a folder is being read, so that `is_being_read` holds off its writers."""
    path = folder / f".reader-{uuid.uuid4().hex[:8]}{LOCK_NAME}"
    lock = filelock.FileLock(path)
    # In a read-only folder there is no writer to hold off. The lock would make a missing folder.
    with contextlib.suppress(OSError):
        if folder.is_dir():
            lock.acquire(timeout=1)
    try:
        yield
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            path.unlink()


def is_being_read(folder: Path) -> bool:
    """Whether any process is inside `reading`. The locks of killed readers are removed."""
    for path in folder.glob(f".reader-*{LOCK_NAME}"):
        if is_locked(path):
            return True
        path.unlink(missing_ok=True)
    return False
