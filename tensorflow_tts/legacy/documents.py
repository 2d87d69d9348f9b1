"""The YAML 1.1 configs of TensorFlowTTS 1.8, read as PyYAML read them but without running code."""

from pathlib import Path
from typing import Any

from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.nodes import Node, SequenceNode

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.yaml_files import MAX_CONFIG_BYTES
from tensorflow_tts.core.yaml_syntax import TAG, load_yaml

_LIST_WRAPPER = "object/apply:tensorflow.python.training.tracking.data_structures.ListWrapper"


class _Constructor(SafeConstructor):
    def check_mapping_key(self, *args: Any, **options: Any) -> bool:
        """Let the last value of a repeated key win."""
        return True

    def construct_bool(self, node: Node) -> Any:
        """Leave `y` and `n` as text."""
        text = self.construct_scalar(node)
        return self.construct_yaml_bool(node) if len(text) > 1 else text

    def construct_float(self, node: Node) -> Any:
        """Leave `1e-6`, which has no point, as text. A numeric setting converts it."""
        return self.construct_yaml_float(node) if "." in node.value else self.construct_scalar(node)

    def construct_python(self, name: str, node: Node) -> Any:
        """Read as plain lists the two Python types that `save_pretrained` tagged."""
        if name in ("tuple", _LIST_WRAPPER) and isinstance(node, SequenceNode):
            items = self.construct_sequence(node, deep=True)
            return items[0] if name == _LIST_WRAPPER and items else items
        raise ConstructorError(
            problem=f"it names the Python object {name!r:.80}, which is never loaded",
            problem_mark=node.start_mark,
        )


_Constructor.add_constructor(TAG + "bool", _Constructor.construct_bool)
_Constructor.add_constructor(TAG + "float", _Constructor.construct_float)
_Constructor.add_multi_constructor(TAG + "python/", _Constructor.construct_python)


def read_old_yaml(path: Path) -> dict[str, Any]:
    """Read a model, training or preprocessing config of TensorFlowTTS 1.8."""
    text = read_text(path, max_bytes=MAX_CONFIG_BYTES)
    data = load_yaml(text, str(path), _Constructor, version="1.1")
    if not isinstance(data, dict):
        raise SettingsError(
            f"{path} does not hold `key: value` lines. Check that it is the right file."
        )
    return data
