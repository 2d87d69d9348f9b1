"""Short names that are unique, and safe as file names on every system."""

import collections
import re
import unicodedata
import zlib
from collections.abc import Sequence

from tensorflow_tts.corpus.folders import AUDIO_FOLDERS, fold

# Leaves room for a dump's own endings within the 260 characters of a Windows path.
_MAX_BYTES = 100
_UNSAFE = re.compile('[<>:"/\\\\|?*\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """Replace what Windows, macOS or Linux would refuse or hide."""
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", name)) or "_"
    if _DEVICE.match(name):
        name = f"_{name}"
    if len(encoded := name.encode()) > _MAX_BYTES:
        name = f"{encoded[: _MAX_BYTES - 9].decode(errors='ignore')}-{zlib.crc32(encoded):08x}"
    return name


def unique_names(paths: Sequence[Sequence[str]]) -> list[str]:
    """Name each path by its last part, and by as many folders as set it apart from the others."""
    names = [safe_name(parts[-1]) for parts in paths]
    groups = collections.defaultdict(list)
    for index, name in enumerate(names):
        groups[fold(name)].append(index)
    taken = {key for key, group in groups.items() if len(group) == 1}
    for group in (group for group in groups.values() if len(group) > 1):
        for index, name in zip(group, _qualify([paths[index] for index in group]), strict=True):
            candidate, count = name, 1
            while fold(candidate) in taken:
                count += 1
                candidate = f"{name}-{count}"
            taken.add(fold(candidate))
            names[index] = candidate
    return names


def _qualify(paths: list[Sequence[str]]) -> list[str]:
    folders = [[part for part in path[:-1] if part.lower() not in AUDIO_FOLDERS] for path in paths]
    attempts = []
    for depth in range(max(map(len, folders)) + 1):
        names = [
            safe_name("_".join([*above[max(0, len(above) - depth) :], path[-1]]))
            for above, path in zip(folders, paths, strict=True)
        ]
        attempts.append(names)
    return max(attempts, key=lambda names: len(set(map(fold, names))))
