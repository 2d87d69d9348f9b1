"""YAML that cannot run code, and the `key=value` changes of the command line."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import write_text

MAX_CONFIG_BYTES = 256 * 1024
# Stored metadata holds symbols, speakers and a lexicon, so it may be larger than a config.
_MAX_STORED_BYTES = 32 * 1024 * 1024
_MAX_VALUES = 2_000_000
_EXPONENT = re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$")
_BOOLEAN = "tag:yaml.org,2002:bool"


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number and `no` (Norwegian) as text, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes the text that `_Loader` would read as a number, and writes no aliases."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only double quotes keep every kind of line break.
        return self.represent_scalar(
            "tag:yaml.org,2002:str", text, None if text.isprintable() else '"'
        )


_Dumper.add_representer(str, _Dumper.represent_text)
_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag != _BOOLEAN]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(_BOOLEAN, re.compile(r"^(true|false)$", re.I), list("tTfF"))
for _class in (_Loader, _Dumper):
    _class.add_implicit_resolver("tag:yaml.org,2002:float", _EXPONENT, list("-+.0123456789"))


def parse_yaml(text: str, where: str) -> Any:
    """Parse YAML, or say on which line it is wrong."""
    try:
        data = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SettingsError(
            f"{where}{line}: {error.problem}. Write plain YAML, indented with spaces."
        ) from None
    except (yaml.YAMLError, ValueError, KeyError, AttributeError, RecursionError):
        raise SettingsError(
            f"{where} is not plain YAML. Check that it is the right file."
        ) from None
    _refuse_expansion(data, where)
    return data


def _refuse_expansion(data: Any, where: str) -> None:
    # Aliases let a few lines stand for a structure that is endless or has billions of values.
    pending, count = [data], 0
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list):
            pending.extend(item.values() if isinstance(item, dict) else item)
            count += len(item)
        if count > _MAX_VALUES:
            raise SettingsError(f"{where} expands to too many values. Remove its YAML aliases.")


def _as_typed(text: str) -> str:
    """Undo what editors and web pages do to YAML: tabs, no-break spaces and code fences."""
    text = re.sub(r"(?m)^```\w*[ \t]*$", "", text)
    return re.sub(
        r"(?m)^[ \t\xa0]+|(?<=:)[ \t\xa0]+|(?<![ \t\xa0])[ \t\xa0]+(?=:|#|$)",
        lambda blank: blank[0].replace("\xa0", " ").replace("\t", "    "),
        text,
    )


def read_yaml(path: Path, *, stored: bool = False) -> dict[str, Any]:
    """Read a file of settings: one that a user typed, or a `stored` one that we wrote."""
    text = read_text(path, max_bytes=_MAX_STORED_BYTES if stored else MAX_CONFIG_BYTES)
    data = parse_yaml(text if stored else _as_typed(text), str(path))
    if data is not None and not isinstance(data, dict):
        raise SettingsError(
            f"{path} must hold `key: value` lines. Check that it is the right file."
        )
    return data or {}


def write_yaml(path: Path, data: dict[str, Any]) -> None:
    """Write plain data atomically, in the order given."""
    text = yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    write_text(path, text)


def parse_assignments(
    assignments: Iterable[str], flag: str = "--set", example: str = "train.seed=1"
) -> dict[str, Any]:
    """Turn the arguments of a flag like `--set` into dotted keys and their values."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise SettingsError(f"{flag} {assignment}: write key=value, such as {example}.")
        changes[key.strip()] = parse_yaml(value, f"{flag} {key}")
    return changes
