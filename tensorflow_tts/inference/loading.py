"""`TFAutoModel`, which loads a TensorFlowTTS 1.8 checkpoint behind the old calls."""

import logging
from dataclasses import replace
from typing import Any

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.inference.configs import AutoConfig, LegacyConfig
from tensorflow_tts.inference.hub import CONFIG, WEIGHTS, is_hub_id, locate
from tensorflow_tts.legacy.importing import NO_VOCABULARY
from tensorflow_tts.legacy.inspection import config_beside, inspect_weights
from tensorflow_tts.legacy.provenance import choose_features, typical_statistics
from tensorflow_tts.store.model import DataSpec

_log = logging.getLogger(__name__)


class TFAutoModel:
    """Loads any of the seven old models."""

    @classmethod
    def from_pretrained(
        cls,
        pretrained_path: PathLike | None = None,
        config: LegacyConfig | None = None,
        **kwargs: Any,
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
        # Imported late, so that `AutoProcessor` works without TensorFlow.
        from tensorflow_tts.inference.models import WRAPPERS, LegacyVocoder
        from tensorflow_tts.legacy.checkpoints import build_model, load_weights

        if unknown := kwargs.keys() - {"name", "enable_tflite_convertible"}:
            raise TypeError(f"from_pretrained() got an unexpected keyword {min(unknown)!r}")
        path = None if pretrained_path is None else locate(pretrained_path, WEIGHTS)
        if config is None and pretrained_path and path:
            beside = pretrained_path if is_hub_id(pretrained_path) else config_beside(path, CONFIG)
            config = AutoConfig.from_pretrained(beside)
        if not isinstance(config, LegacyConfig):
            raise SettingsError(
                f"config is {config!r:.60}. Give what AutoConfig.from_pretrained(...) returns."
            )
        old, vocabulary = config._old, NO_VOCABULARY
        rows = inspect_weights(path, old) if path else getattr(config, "vocab_size", 0)
        if old.is_acoustic:
            symbols, speakers = _numbered(rows), _numbered(config.n_speakers)
            vocabulary = replace(vocabulary, symbols=symbols, speakers=speakers)
        # The old calls take and return standardised mels, so these features are never used.
        features, _ = choose_features(old, None)
        spec = DataSpec(
            **vars(vocabulary), features=features, statistics=typical_statistics(features)
        )
        model = build_model(old, spec)
        if path:
            load_weights(path, old, model)
        else:
            _log.warning(f"No weights were given, so those of this {old.model_type} are random.")
        return WRAPPERS.get(old.architecture, LegacyVocoder)(model, old, kwargs.get("name"))


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
