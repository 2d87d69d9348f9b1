"""A model config of TensorFlowTTS 1.8, checked and translated to our settings."""

import dataclasses
import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, listing, suggest
from tensorflow_tts.core.settings import from_dict, require
from tensorflow_tts.legacy.documents import read_old_yaml
from tensorflow_tts.legacy.parameters import PARAMETERS

# Found in the old project's own configs, where they had no effect.
_NEVER_READ = ("dropout", "variant_kernel_size", "variant_dropout_rate")
_VOCODER_BANDS = 80
_MAX_LAYERS = 256

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OldConfig:
    """A model config of TensorFlowTTS 1.8.

    Attributes:
        where: Its source, for messages.
        document: The whole file as it was read, including its training keys.
        parameters: The model's arguments, as one of `PARAMETERS`, with the old defaults.
        architecture: Our name for the model.
        model: Our equivalent `model` settings, as plain data.
    """

    where: str
    document: dict[str, Any]
    parameters: Any
    architecture: str
    model: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "OldConfig":
        """Read a `config.yml`, or one of the YAML files of the old examples."""
        return cls.of(read_old_yaml(path), str(path))

    @classmethod
    def of(cls, document: Mapping[str, Any], where: str) -> "OldConfig":
        """Check and translate the content of such a file."""
        if "model_type" not in document:
            raise SettingsError(
                f"{where} has no model_type, so it is not a model config of TensorFlowTTS 1.8. "
                "Give the config.yml that the trainer or save_pretrained wrote."
            )
        model_type = str(document["model_type"])
        if model_type not in PARAMETERS:
            hint = suggest(model_type, PARAMETERS)
            raise SettingsError(f"{where}: model_type {model_type!r:.60} is unknown. {hint}")
        key, kind = f"{model_type}_params", PARAMETERS[model_type]
        if key not in document:
            raise SettingsError(f"{where} has no {key} section. Add the model's arguments there.")
        section = document[key]
        # A misspelt key was an error in the old Tacotron 2, and was ignored by the other models.
        if isinstance(section, Mapping) and model_type != "tacotron2":
            section = _drop_unknown_keys(section, kind, f"{where}: {key}")
        parameters: Any = from_dict(kind, section, where, key)
        try:
            _refuse_huge_layer_counts(parameters)
            return cls(where, dict(document), parameters, *parameters.translate())
        except SettingsError as error:
            raise SettingsError(f"{where}: in {key}, {error}") from None

    @property
    def model_type(self) -> str:
        """The old name of the model."""
        return str(self.document["model_type"])

    @property
    def is_acoustic(self) -> bool:
        """Whether the model reads text, or else is a vocoder."""
        return not self.model_type.endswith("_generator")

    @property
    def bands(self) -> int:
        """The number of mel bands that the model gives or takes."""
        if not self.is_acoustic:
            return _VOCODER_BANDS
        return int(getattr(self.parameters, "n_mels", None) or self.parameters.num_mels)

    @property
    def upsampling(self) -> int | None:
        """The number of samples that a vocoder generates from one frame."""
        if self.is_acoustic:
            return None
        scales = self.model.get("conditioning", self.model)["scales"]
        return int(math.prod(scales) * self.model.get("subbands", 1))


def is_old_config(document: Mapping[str, Any]) -> bool:
    """Whether what was read from a YAML file describes a model in the old project's terms."""
    return "model_type" in document


def _refuse_huge_layer_counts(parameters: Any) -> None:
    """Refuse a model with so many layers that building it would take hours."""
    for name, value in vars(parameters).items():
        if "layers" in name or name.startswith(("n_conv", "n_lstm", "stacks")):
            require(value <= _MAX_LAYERS, f"{name} is {value}, but at most {_MAX_LAYERS} are read.")


def _drop_unknown_keys(section: Mapping[str, Any], kind: type, where: str) -> dict[str, Any]:
    names = {field.name for field in dataclasses.fields(kind)}
    if unknown := [key for key in section if key not in names and key not in _NEVER_READ]:
        _log.warning(f"{where} has {listing(unknown)}, which TensorFlowTTS 1.8 ignored too.")
    return {key: value for key, value in section.items() if key in names}
