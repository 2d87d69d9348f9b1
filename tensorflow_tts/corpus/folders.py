"""One walk over a corpus's folder, after which any audio file is found in constant time."""

import bisect
import collections
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

# In order of preference. The last are videos, whose sound is read.
AUDIO_EXTENSIONS = (
    ".wav", ".wave", ".flac", ".aiff", ".aif", ".aifc", ".w64", ".rf64", ".caf", ".au", ".sph",
    ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".mp4", ".aac", ".wma", ".webm", ".amr", ".wv",
    ".m4b", ".mka", ".mkv", ".mov", ".m4v", ".3gp", ".avi",
)  # fmt: skip
AUDIO_FOLDERS = ("wavs", "wav", "wave", "audio", "audios", "clips", "flac", "mp3")

_RANK = {extension: rank for rank, extension in enumerate(AUDIO_EXTENSIONS)}
_LITTER = {"__macosx", "__pycache__", "$recycle.bin", "system volume information", "@eadir"}
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def fold(name: str) -> str:
    """Return the form in which names are compared, as on a Windows or macOS disk."""
    return unicodedata.normalize("NFC", name).casefold()


def split_extension(path: str) -> tuple[str, str]:
    """Split off an audio extension, in lower case. Any other dot belongs to the name."""
    stem, dot, extension = path.rpartition(".")
    extension = dot + extension.lower()
    return (stem, extension) if stem and extension in _RANK else (path, "")


def clip_name(reference: str) -> str:
    """Return the name in a path of either kind, without folders or extension."""
    return split_extension(reference.replace("\\", "/").rpartition("/")[2])[0]


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders above a relative path, nearest first. The last is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


class Folder:
    """The files under a folder, as relative paths with forward slashes.

    Attributes:
        path: The folder as the user gave it.
        audio: Its audio files, sorted.
        others: The rest of its files, sorted. Hidden files and system litter are in neither list.
        names: The folded names of the audio files, without folder or extension.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.absolute = Path(os.path.abspath(path))  # noqa: PTH100 (links keep their names)
        self.audio: list[str] = []
        self.others: list[str] = []
        self._by_stem: dict[str, list[str]] = collections.defaultdict(list)
        for file in sorted(_walk(path)):
            stem, extension = split_extension(file)
            (self.audio if extension else self.others).append(file)
            if extension:
                self._by_stem[fold(stem)].append(file)
        self.names = {stem.rpartition("/")[2] for stem in self._by_stem}
        self._folders = {folder for stem in self._by_stem for folder in ancestors(stem)}
        self._endings: dict[str, dict[str, list[str]]] = {}

    def names_audio(self, field: str) -> bool:
        """Whether a field has the name of an audio file here, or the form of one."""
        if len(field) > 1000:
            return False
        is_file_name = bool(split_extension(field)[1]) and not re.search(r"[|\t,;]", field)
        return is_file_name or fold(clip_name(field)) in self.names

    def has_audio_in(self, folder: str) -> bool:
        """Whether a folder has audio files, in it or below it."""
        return fold(folder) in self._folders

    def under(self, folder: str) -> list[str]:
        """Return the audio files in a folder and below it."""
        if not folder:
            return self.audio
        start, stop = (bisect.bisect_left(self.audio, folder + end) for end in "/0")
        return self.audio[start:stop]

    def find(self, reference: str, places: Sequence[str]) -> str | None:
        """Return the file that a row names, in the first of some folders that has it."""
        reference = reference.replace("\\", "/")
        if _ABSOLUTE.match(reference):
            reference, places = reference.removeprefix(f"{self.absolute.as_posix()}/"), [""]
        for place in places:
            path = posixpath.normpath(posixpath.join(place, reference))
            for stem in dict.fromkeys((split_extension(path)[0], path)):
                if files := self._by_stem.get(fold(stem)):
                    return _best(files, path)
        return None

    def search(self, reference: str, base: str, places: Sequence[str]) -> list[str]:
        """Return up to two files near `base` whose paths end most like a path that was not found.

        There are none if the path's own folder exists, because a file of the same name in
        another folder is then another clip.
        """
        path = posixpath.normpath(reference.replace("\\", "/"))
        *folders, name = fold(split_extension(path)[0]).split("/")
        own_folders = (posixpath.join(fold(place), *folders) for place in places)
        if folders and folders[0] and any(folder in self._folders for folder in own_folders):
            return []
        scope = next((f for f in (base, *ancestors(base)) if self.has_audio_in(f)), "")
        if scope not in self._endings:
            self._endings[scope] = self._index_endings(scope)
        for start in range(max(0, len(folders) - 8), len(folders) + 1):
            if stems := self._endings[scope].get("/".join([*folders[start:], _plain(name)])):
                return [_best(self._by_stem[stem], path) for stem in stems[:2]]
        return []

    def find_outside(self, reference: str, base: str) -> Path | None:
        """Return the audio file that an absolute path, or one with `..`, names on this computer."""
        reference = reference.replace("\\", "/")
        # Merely looking at //host/share would make Windows contact the host.
        if reference.startswith("//") or not (_ABSOLUTE.match(reference) or ".." in reference):
            return None
        path = self.path / base / (reference + ("" if split_extension(reference)[1] else ".wav"))
        return path if os.path.isfile(path) else None  # noqa: PTH113 (Path raises on long names)

    def _index_endings(self, scope: str) -> dict[str, list[str]]:
        endings = collections.defaultdict(list)
        for stem in dict.fromkeys(fold(split_extension(file)[0]) for file in self.under(scope)):
            *folders, name = stem.split("/")
            for start in range(len(folders) + 1):
                endings["/".join([*folders[start:], _plain(name)])].append(stem)
        return endings


def _plain(name: str) -> str:
    # A spreadsheet turns the id 0007 into 7.
    return name.lstrip("0") if name.isdigit() else name


def _best(files: list[str], wanted: str) -> str:
    """Choose among files that differ only in case or extension."""
    if len(files) == 1:
        return files[0]
    wanted_stem, wanted_extension = split_extension(wanted)

    def rank(file: str) -> tuple[bool, bool, int]:
        stem, extension = split_extension(file)
        return stem != wanted_stem, extension != wanted_extension, _RANK[extension]

    return min(files, key=rank)


def _walk(root: Path) -> Iterator[str]:
    """Yield files and broken links. Links to folders are followed, unless they lead upwards."""
    pending: list[tuple[str, tuple[Path, ...]]] = [("", (root.resolve(),))]
    while pending:
        prefix, above = pending.pop()
        try:
            with os.scandir(root / prefix) as scan:
                entries = [e for e in scan if e.name[0] != "." and e.name.lower() not in _LITTER]
        except OSError:
            if not prefix:
                raise
            continue
        for entry in entries:
            broken = entry.is_symlink() and not os.path.exists(entry)  # noqa: PTH110 (never raises)
            if broken or entry.is_file():
                yield prefix + entry.name
            elif entry.is_dir():
                real = Path(entry).resolve() if entry.is_symlink() else above[-1] / entry.name
                if not any(folder.is_relative_to(real) for folder in above):
                    pending.append((f"{prefix}{entry.name}/", (*above, real)))
