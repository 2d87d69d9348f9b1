"""What a run starts from: a preset, a YAML file, or a model to fine-tune."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.locating import model_folder
from tensorflow_tts.core.registry import presets
from tensorflow_tts.core.settings import from_dict, merge, to_dict
from tensorflow_tts.core.yaml_files import read_yaml
from tensorflow_tts.models.folder import StoredModel

# What a run's config.yaml holds beside its settings.
_RUN_NOTES = ("kind", "format", "origin")


@dataclass(frozen=True)
class Start:
    """Settings as plain data, the preset if they are only that, and the model to fine-tune."""

    settings: dict[str, Any]
    preset: str | None = None
    base: StoredModel | None = None


def read_start(start: PathLike) -> Start:
    """Interpret the first argument of `train`."""
    name, known = os.fspath(start), presets()
    if name in known:
        return Start(_read_settings(known[name]), preset=name)
    path = Path(name)
    is_yaml = path.is_file() and path.suffix.lower() in (".yaml", ".yml")
    folder = model_folder(path)
    if folder is not None and (not is_yaml or folder == path.parent):
        base = StoredModel.open(folder)
        return Start(_settings_for(base), base=base)
    if path.is_file():
        return Start(_read_settings(path))
    if path.is_dir():
        raise SettingsError(f"{path} holds no model. Name a preset, a YAML file or a model folder.")
    raise SettingsError(f"{name} is not a preset, a YAML file or a model. {suggest(name, known)}")


def _read_settings(path: Path) -> dict[str, Any]:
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
    return merge(_read_settings(known[name]), data)


def _settings_for(base: StoredModel) -> dict[str, Any]:
    """Return the training settings of the preset that is most like a model, with its network."""
    network = {"architecture": base.architecture, "model": to_dict(base.settings)}

    def likeness(preset: dict[str, Any]) -> int:
        theirs = to_dict(from_dict(type(base.settings), preset.get("model"), "a preset"))
        return sum(value == theirs[key] for key, value in network["model"].items())

    candidates = [_read_settings(path) for path in presets().values()]
    candidates = [each for each in candidates if each["architecture"] == base.architecture]
    return max(candidates, key=likeness, default={}) | network
