"""The old project's YAML, which was not always plain, read without running anything."""

from pathlib import Path
from typing import Any

import yaml

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.yaml_files import MAX_CONFIG_BYTES

_PYTHON = "tag:yaml.org,2002:python/"
_LIST_WRAPPER = "object/apply:tensorflow.python.training.tracking.data_structures.ListWrapper"
# Far more than the old writer made, and too few to stand for a huge structure.
_MAX_ALIASES = 24


class _Loader(yaml.SafeLoader):
    """Reads as plain lists the two Python types that the old writer tagged."""

    aliases = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.aliases += self.check_event(yaml.AliasEvent)
        if self.aliases > _MAX_ALIASES:
            raise yaml.MarkedYAMLError(problem="there are too many aliases")
        return super().compose_node(parent, index)

    def construct_python(self, name: str, node: yaml.Node) -> Any:
        if name in ("tuple", _LIST_WRAPPER) and isinstance(node, yaml.SequenceNode):
            items = self.construct_sequence(node, deep=True)
            return items[0] if name == _LIST_WRAPPER and items else items
        raise yaml.MarkedYAMLError(
            problem=f"it names the Python object {name!r:.80}, which is never loaded",
            problem_mark=node.start_mark,
        )


_Loader.add_multi_constructor(_PYTHON, _Loader.construct_python)


def read_old_yaml(path: Path) -> dict[str, Any]:
    """Read a model, training or preprocessing config of TensorFlowTTS 1.8."""
    text = read_text(path, max_bytes=MAX_CONFIG_BYTES)
    try:
        data = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SettingsError(
            f"{path}{line}: {error.problem}. Write plain YAML, indented with spaces."
        ) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise SettingsError(
            f"{path} does not hold `key: value` lines. Check that it is the right file."
        )
    return data
