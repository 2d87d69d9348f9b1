"""What a run starts from: a preset, a YAML file, or a model to fine-tune."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.registry import presets
from tensorflow_tts.core.settings import merge, to_dict
from tensorflow_tts.core.yaml_files import read_yaml
from tensorflow_tts.store.locating import find_model
from tensorflow_tts.store.model import StoredModel

# What a run's config.yaml holds beside its settings.
_RUN_NOTES = ("kind", "format", "origin")


@dataclass(frozen=True)
class Start:
    """What the first argument of `train` stands for.

    Attributes:
        name: What messages call it.
        settings: As plain data.
        preset: Its name, if the settings are only that.
        base: The model to fine-tune.
    """

    name: str
    settings: dict[str, Any]
    preset: str | None = None
    base: StoredModel | None = None


def read_start(start: PathLike) -> Start:
    """Interpret the first argument of `train`."""
    name, known = os.fspath(start), presets()
    if name in known:
        return Start(name, read_settings(known[name]), preset=name)
    path = Path(name)
    is_yaml = path.is_file() and path.suffix.lower() in (".yaml", ".yml")
    folder = find_model(path)
    if folder is not None and (not is_yaml or folder == path.parent):
        base = StoredModel.open(folder)
        network = {"architecture": base.architecture, "model": to_dict(base.settings)}
        return Start(name, network, base=base)
    if path.suffix.lower() in (".h5", ".hdf5") and path.is_file():
        raise SettingsError(
            f"{path} holds weights of another project. Make a model of them with "
            "`tensorflow-tts import`, and start from that."
        )
    if path.is_file():
        return Start(name, read_settings(path))
    if path.is_dir():
        raise SettingsError(f"{path} holds no model. Name a preset, a YAML file or a model folder.")
    raise SettingsError(f"{name} is not a preset, a YAML file or a model. {suggest(name, known)}")


def read_settings(path: Path) -> dict[str, Any]:
    """Read a YAML file of settings, laid over the preset that it names."""
    data = {key: value for key, value in read_yaml(path).items() if key not in _RUN_NOTES}
    if "preset" not in data:
        if "architecture" not in data:
            raise SettingsError(
                f"{path} does not say what to train. Add a line like `preset: fastspeech2-small`."
            )
        return merge({}, data)
    name, known = str(data.pop("preset")), presets()
    if name not in known:
        raise SettingsError(f"{path}: preset {name!r} is unknown. {suggest(name, known)}")
    return merge(read_settings(known[name]), data)
