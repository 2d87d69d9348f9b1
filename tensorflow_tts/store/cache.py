"""The per-user cache of pretrained voices, each a folder with `end_to_end/` and `tflite/`.

An entry appears by one rename, with a record of its files. So reading needs no lock, and a later
change to a file is noticed.
"""

import contextlib
import logging
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

import filelock

from tensorflow_tts.core.errors import InputError, StoredError
from tensorflow_tts.core.files import LOCK_NAME, PARTIAL
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.store.metadata import read_metadata, write_metadata

FORMAT = 1
RECORD = "source.yaml"
CACHE_VARIABLE = "TENSORFLOW_TTS_CACHE"
PIPER, KOKORO = "piper:", "kokoro"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CachedFile:
    """What a file was like when it entered the cache."""

    size: int
    modified_ns: int
    crc32: int

    def matches(self, path: Path) -> bool:
        """Whether the file is unchanged. It is read only if its time differs, as after a copy."""
        try:
            status = path.stat()
            is_untouched = status.st_mtime_ns == self.modified_ns
            return status.st_size == self.size and (is_untouched or _crc32(path) == self.crc32)
        except OSError:
            return False


@dataclass(frozen=True)
class CachedVoice:
    """The content of `source.yaml`.

    Attributes:
        name: What `--voice` takes, such as `piper:en_US-john-medium`. So do the `aliases`.
        licence: The address of the page that gives its terms.
    """

    name: str
    licence: str
    aliases: tuple[str, ...] = ()
    files: dict[str, CachedFile] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        """The voice's folder."""
        return entry_path(self.name)

    def is_intact(self) -> bool:
        """Whether all its files are as they were written."""
        folder = self.path
        return all(file.matches(folder / name) for name, file in self.files.items())


def cache_folder() -> Path:
    """Return the folder that holds the entries."""
    if chosen := os.environ.get(CACHE_VARIABLE):
        root = Path(chosen).expanduser().absolute()
    else:
        import platformdirs

        root = platformdirs.user_cache_path("tensorflow_tts", appauthor=False)
    # Entries get replaced, so they have a folder of their own in whichever one the user chose.
    return root / "imported-voices"


def entry_path(name: str) -> Path:
    """Return the place of a voice. Quoting gives one ASCII name that every system accepts."""
    return cache_folder() / quote(name.replace(":", "-", 1), safe="")


def cached_voices() -> list[CachedVoice]:
    """Return the voices that are ready to use."""
    records = map(_read_record, sorted(cache_folder().glob("[!.]*")))
    return [record for record in records if record and record.is_intact()]


def find_cached(name: str) -> Path | None:
    """Return the folder of the voice with a name or an alias, if it is ready to use."""
    if record := _read_record(entry_path(name)):
        return record.path if record.is_intact() else None
    return next((voice.path for voice in cached_voices() if name in voice.aliases), None)


def is_in_cache(path: Path) -> bool:
    """Whether a path is in the cache, other than in an entry that is being prepared."""
    target, cache = Path(os.path.realpath(path)), Path(os.path.realpath(cache_folder()))
    if not target.is_relative_to(cache):
        return False
    return not any(part.endswith(PARTIAL) for part in target.relative_to(cache).parts[:1])


@contextlib.contextmanager
def preparing(name: str) -> Iterator[Path]:
    """Wait to be a voice's only writer, and yield an empty working folder for `commit`."""
    entry = entry_path(name)
    lock = filelock.FileLock(entry.with_name(f".{entry.name}{LOCK_NAME}"))
    with contextlib.ExitStack() as stack:
        try:
            entry.parent.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(lock.acquire(timeout=0))
            except filelock.Timeout:
                _log.info(f"Waiting for another process that is preparing {name}.")
                stack.enter_context(lock.acquire())
            for abandoned in entry.parent.glob(f".{entry.name}+*{PARTIAL}"):
                shutil.rmtree(abandoned, ignore_errors=True)
            work = Path(tempfile.mkdtemp(PARTIAL, f".{entry.name}+", entry.parent))
        except OSError as error:
            raise StoredError(
                f"Cannot write to {entry.parent}, where pretrained voices are kept: "
                f"{error.strerror or error}. Set {CACHE_VARIABLE} to a folder that you can write."
            ) from None
        stack.callback(shutil.rmtree, work, ignore_errors=True)
        yield work


def commit(voice: CachedVoice, folder: Path) -> None:
    """Make a finished folder, which lies in the one from `preparing`, the voice's entry."""
    files = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        # After a power cut, a file could otherwise have its size and time without its content.
        with path.open("rb+") as written:
            os.fsync(written.fileno())
        status, name = path.stat(), path.relative_to(folder).as_posix()
        files[name] = CachedFile(status.st_size, status.st_mtime_ns, _crc32(path))
    write_metadata(folder / RECORD, "pretrained", FORMAT, to_dict(replace(voice, files=files)))
    with contextlib.suppress(FileNotFoundError):
        voice.path.rename(folder.with_name("damaged"))
    folder.rename(voice.path)


def _read_record(folder: Path) -> CachedVoice | None:
    """Return an entry's record, or None if it is absent, damaged or another voice's."""
    path = folder / RECORD
    try:
        record = from_dict(CachedVoice, read_metadata(path, "pretrained", FORMAT), str(path))
    except (InputError, OSError):
        return None
    return record if record.files and record.path == folder else None


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
