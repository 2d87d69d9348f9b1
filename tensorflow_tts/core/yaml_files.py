"""YAML files of settings, and the `key=value` changes of the command line.

The parser is imported on first use, because speaking with an export reads no YAML.
"""

import copy
import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import write_text

MAX_CONFIG_BYTES = 256 * 1024
# Stored metadata holds symbols, speakers and a lexicon, so it may be larger than a config.
_MAX_STORED_BYTES = 32 * 1024 * 1024


def read_yaml(path: Path, *, stored: bool = False) -> dict[str, Any]:
    """Read a file of settings: one that a user typed, or a `stored` one that we wrote."""
    limit, encoding = (_MAX_STORED_BYTES, "utf-8") if stored else (MAX_CONFIG_BYTES, None)
    text = read_text(path, max_bytes=limit, encoding=encoding)
    data = copy.deepcopy(_parse(text, str(path)))
    if data is not None and not isinstance(data, dict):
        raise SettingsError(
            f"{path} must hold `key: value` lines. Check that it is the right file."
        )
    return data or {}


def write_yaml(path: Path, data: dict[str, Any]) -> None:
    """Write plain data atomically, in the order given."""
    from tensorflow_tts.core.yaml_syntax import dump_yaml

    write_text(path, dump_yaml(data))


def parse_assignments(
    assignments: Iterable[str], flag: str = "--set", example: str = "train.seed=1"
) -> dict[str, Any]:
    """Turn the arguments of a flag like `--set` into dotted keys and their values.

    A value in brackets, braces or quotes is YAML. Any other is one scalar, even with `#` or `:`.
    """
    changes = {}
    for assignment in assignments:
        from tensorflow_tts.core.yaml_syntax import load_yaml, parse_scalar

        key, equals, value = map(str.strip, assignment.partition("="))
        if not equals or not key:
            raise SettingsError(f"{flag} {assignment}: write key=value, such as {example}.")
        is_yaml = value.startswith(("[", "{", '"', "'"))
        changes[key] = load_yaml(value, f"{flag} {key}") if is_yaml else parse_scalar(value)
    return changes


# One command opens a model's config several times, and a large lexicon is slow to parse.
@functools.lru_cache(maxsize=8)
def _parse(text: str, where: str) -> Any:
    from tensorflow_tts.core.yaml_syntax import load_yaml

    return load_yaml(text, where)
