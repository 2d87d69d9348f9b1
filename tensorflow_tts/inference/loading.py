"""`TFAutoModel`."""

import logging
from typing import Any

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.inference import acoustic, vocoders
from tensorflow_tts.inference.base import Pretrained
from tensorflow_tts.inference.configs import AutoConfig, Config
from tensorflow_tts.inference.hub import CONFIG, WEIGHTS, is_hub_id, locate
from tensorflow_tts.legacy.checkpoints import build_model, load_weights
from tensorflow_tts.legacy.importing import NO_WORDS
from tensorflow_tts.legacy.inspection import config_beside, inspect_weights
from tensorflow_tts.legacy.provenance import choose_features, typical_statistics
from tensorflow_tts.modeling.base import DataSpec

_WRAPPERS: dict[str, type[Pretrained]] = {
    "tacotron2": acoustic.Tacotron2,
    "fastspeech": acoustic.FastSpeech,
    "fastspeech2": acoustic.FastSpeech2,
    "parallel-wavegan": vocoders.ParallelWaveGAN,
}

_log = logging.getLogger(__name__)


class TFAutoModel:
    """Loads any of the seven old models."""

    @classmethod
    def from_pretrained(
        cls, pretrained_path: PathLike | None = None, config: Config | None = None, **kwargs: Any
    ) -> Any:
        """Return a model that is ready for `inference`.

        Args:
            pretrained_path: An `.h5` file, a folder or hub id with a `model.h5`, or None for
                random weights.
            config: From `AutoConfig`. By default it is the `config.yml` beside the weights.
            kwargs: `name`, and `enable_tflite_convertible`, which every model now is.

        Raises:
            InputError: The weights are damaged or do not fit the config.
        """
        if unknown := kwargs.keys() - {"name", "enable_tflite_convertible"}:
            raise TypeError(f"from_pretrained() got an unexpected keyword {min(unknown)!r}")
        path = None if pretrained_path is None else locate(pretrained_path, WEIGHTS)
        if config is None and pretrained_path and path:
            beside = pretrained_path if is_hub_id(pretrained_path) else config_beside(path, CONFIG)
            config = AutoConfig.from_pretrained(beside)
        if not isinstance(config, Config):
            raise SettingsError(
                f"config is {config!r:.60}. Give what AutoConfig.from_pretrained(...) returns."
            )
        old, words = config._old, NO_WORDS
        rows = inspect_weights(path, old) if path else getattr(config, "vocab_size", 0)
        if old.is_acoustic:
            words = words[0], _numbered(rows), _numbered(config.n_speakers)
        # The old calls take and give standardised mels, so these describe nothing that is used.
        features, _ = choose_features(old, None)
        model = build_model(
            old, DataSpec(*words, features=features, statistics=typical_statistics(features))
        )
        if path:
            load_weights(path, old, model)
        else:
            _log.warning(f"No weights were given, so those of this {old.model_type} are random.")
        wrapper = _WRAPPERS.get(old.architecture, vocoders.Generator)
        return wrapper(model, old, kwargs.get("name"))


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
