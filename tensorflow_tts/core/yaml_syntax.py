"""YAML text to plain data and back. Loading never runs code, and its result is bounded in size."""

import io
import math
import re
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter

from tensorflow_tts.core.errors import SettingsError

TAG = "tag:yaml.org,2002:"

# The forms that YAML 1.1 and 1.2 agree on. Any other, such as 0011 or True, is left as text, which
# a typed setting converts. Stored files from a YAML 1.1 writer hold such text without quotes.
_INTEGER = re.compile(r"0|-?[1-9]\d{0,99}", re.ASCII)
_FLOAT = re.compile(r"([-+]?\d+\.\d*|\.\d+|[-+]?\d+(?=e))(e[-+]?\d+)?|\+[1-9]\d*", re.ASCII | re.I)
_CONSTANTS = {"true": True, "false": False, **dict.fromkeys(["", "~", "null", "Null", "NULL"])}
_CONSTANTS |= {".inf": math.inf, "-.inf": -math.inf, ".nan": math.nan}
# Text that no YAML version takes for anything else.
_NEEDS_NO_QUOTES = re.compile(r"(?!(yes|no|on|off|true|false|null)$)[^\W\d][\w ./-]*", re.I)
# The characters and values that aliases may add to a document.
_MAX_EXPANSION = 1_000_000
# What ruamel.yaml lets through for a wrong tag, version or depth.
_OTHER_ERRORS = (ValueError, TypeError, LookupError, OverflowError, AssertionError, RecursionError)


class _SpelledFloat(float):
    """A number that prints as it was typed, so that a text setting given `1.10` is not "1.1"."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


def parse_scalar(text: str) -> Any:
    """Return the value of an unquoted scalar."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    return _SpelledFloat(text) if _FLOAT.fullmatch(text) else text


class _SettingsConstructor(SafeConstructor):
    """Reads every key as text, and other scalars with `parse_scalar`."""

    def construct_unquoted(self, node: Node) -> Any:
        return parse_scalar(self.construct_scalar(node))

    def flatten_mapping(self, node: MappingNode) -> None:
        super().flatten_mapping(node)
        for key, _ in node.value:
            key.tag = TAG + "str"


class _Representer(SafeRepresenter):
    """Writes what YAML 1.1 and 1.2 read alike, with lists of scalars on one line and no aliases."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_dict(self, data: Any) -> MappingNode:
        return self.represent_mapping(TAG + "map", data, flow_style=False)

    def represent_str(self, data: str) -> Node:
        style = None if _NEEDS_NO_QUOTES.fullmatch(data) else '"'
        return self.represent_scalar(TAG + "str", data, style)

    def represent_float(self, data: float) -> ScalarNode:
        node = super().represent_float(data)
        node.value = re.sub(r"^(-?\d)e", r"\1.0e", node.value)  # YAML 1.1 needs the point.
        return node

    def represent_spelled(self, data: _SpelledFloat) -> Node:
        tag = self.dumper.resolver.resolve(ScalarNode, data.text, (True, False))
        return self.represent_scalar(tag, data.text)


for _name in ("bool", "int", "float", "timestamp", "merge", "value"):
    _SettingsConstructor.add_constructor(TAG + _name, _SettingsConstructor.construct_unquoted)
_Representer.add_representer(dict, _Representer.represent_dict)
_Representer.add_representer(str, _Representer.represent_str)
_Representer.add_representer(float, _Representer.represent_float)
_Representer.add_representer(_SpelledFloat, _Representer.represent_spelled)


def load_yaml(
    text: str,
    where: str,
    constructor: type[SafeConstructor] = _SettingsConstructor,
    version: str | None = None,
) -> Any:
    """Parse a document, as YAML 1.2 by default, or say on which line it is wrong."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor, yaml.version = constructor, version
    try:
        if (root := yaml.compose(text)) is None:
            return None
        _refuse_expansion(root, 2 * len(text) + _MAX_EXPANSION, where)
        return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SettingsError(
            f"{where}{line}: {error.problem!s:.200}. Write plain YAML, indented with spaces."
        ) from None
    except (YAMLError, *_OTHER_ERRORS):
        raise SettingsError(
            f"{where} is not plain YAML. Check that it is the right file."
        ) from None


def dump_yaml(data: Any) -> str:
    """Return plain data as YAML, in the order given."""
    yaml, output = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer = _Representer
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = sys.maxsize  # ruamel.yaml can add a space where it folds a quoted line.
    yaml.dump(data, output)
    return output.getvalue()


def _refuse_expansion(root: Node, limit: int, where: str) -> None:
    """Refuse aliases that stand for an endless or huge structure, before it is built."""
    pending, size = [root], 0
    while pending:
        node = pending.pop()
        size += len(node.value)
        if size > limit:
            raise SettingsError(f"{where} expands to too many values. Remove its YAML aliases.")
        if isinstance(node, MappingNode):
            pending.extend(child for pair in node.value for child in pair)
        elif isinstance(node, SequenceNode):
            pending.extend(node.value)
