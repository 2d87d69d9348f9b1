"""`AutoConfig`, and the config objects that it returns."""

from pathlib import Path
from typing import Any

from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.core.yaml_syntax import dump_yaml
from tensorflow_tts.inference.hub import CONFIG, locate
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.documents import read_old_yaml
from tensorflow_tts.text.legacy.datasets import DATASETS


class LegacyConfig:
    """An old model's arguments as attributes, under their old names and with their old defaults."""

    _old: OldConfig

    def __init__(self, old: OldConfig) -> None:
        vars(self)["_old"] = old

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        parameters = self._old.parameters
        if name == "vocab_size" and getattr(parameters, "dataset", "ljspeech") != "ljspeech":
            dataset = DATASETS.get(parameters.dataset)
            return len(dataset.symbols) if dataset else parameters.vocab_size
        return to_dict(getattr(parameters, name))

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)["_old"] = _changed(self._old.document, {name: value}, self._old.where)

    def save_pretrained(self, saved_path: PathLike) -> None:
        """Write `config.yml` into a folder, as plain YAML."""
        write_output(Path(saved_path) / CONFIG, dump_yaml(to_dict(self._old.document)))


class AutoConfig:
    """Reads the config of any of the seven old models."""

    @classmethod
    def from_pretrained(cls, pretrained_path: PathLike, **kwargs: Any) -> LegacyConfig:
        """Read a YAML file, or the `config.yml` of a folder or a hub id.

        Args:
            pretrained_path: The file, folder or id.
            kwargs: Arguments of the model, which replace those in the file.
        """
        path = locate(pretrained_path, CONFIG)
        return LegacyConfig(_changed(read_old_yaml(path), kwargs, str(path)))


def _changed(document: dict[str, Any], changes: dict[str, Any], where: str) -> OldConfig:
    key = f"{document.get('model_type')}_params"
    if changes and key in document and isinstance(document[key] or {}, dict):
        document = {**document, key: {**(document[key] or {}), **changes}}
    return OldConfig.of(document, where)
