"""The `kind` and `format` keys with which every stored folder describes itself."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.yaml_files import read_yaml, write_yaml


def check_format(data: Mapping[str, Any], path: Path, kind: str, known: int) -> dict[str, Any]:
    """Refuse metadata of another kind or a newer format, and return the rest of it."""
    found = data.get("format")
    if data.get("kind") != kind or not isinstance(found, int):
        raise StoredError(f"{path} does not describe a tensorflow_tts {kind}. Check the path.")
    if found > known:
        raise StoredError(
            f"{path} has {kind} format {found}, but this version reads up to format {known}. "
            "Upgrade tensorflow_tts."
        )
    return {key: value for key, value in data.items() if key not in ("kind", "format")}


def stored_kind(path: Path) -> str | None:
    """Return the kind of folder that a YAML metadata file describes, if it exists."""
    if not path.is_file():
        return None
    # We write the kind on the first line, so finding a voice's models needs no YAML parser.
    with contextlib.suppress(OSError), path.open("rb") as file:
        if first_line := re.match(rb"kind: (\w+)\r?\n", file.read(64)):
            return first_line[1].decode()
    return read_yaml(path, stored=True).get("kind")


def read_metadata(path: Path, kind: str, known: int) -> dict[str, Any]:
    """Read a folder's YAML metadata, without its `kind` and `format`."""
    return check_format(read_yaml(path, stored=True), path, kind, known)


def write_metadata(path: Path, kind: str, version: int, data: Mapping[str, Any]) -> None:
    """Write a folder's YAML metadata."""
    write_yaml(path, {"kind": kind, "format": version, **data})
