"""The base class of the model objects that `TFAutoModel` returns."""

import inspect
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import StoredError, VoiceError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.inference.configs import LegacyConfig
from tensorflow_tts.inference.hub import WEIGHTS
from tensorflow_tts.inference.tracing import CheckedFunction, checked_tensors
from tensorflow_tts.legacy.checkpoints import load_weights, save_weights
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.modeling.base import Model

# The rank and type of each old argument. Mels and noise are added for each model.
_ARGUMENTS = {
    **dict.fromkeys(("input_ids", "duration_gts"), (2, tf.int32)),
    **dict.fromkeys(("input_lengths", "speaker_ids", "mel_lengths"), (1, tf.int32)),
    **dict.fromkeys(("speed_ratios", "f0_ratios", "energy_ratios"), (1, tf.float32)),
    **dict.fromkeys(("f0_gts", "energy_gts"), (2, tf.float32)),
}


class LegacyModel(tf.Module):
    """Wraps one of our models in the methods of a TensorFlowTTS 1.8 model.

    Attributes:
        config: The config that it was built from.
        inference: Synthesis, with the old arguments and results.
        inference_tflite: The same for a batch of one, to pass to the TFLite converter.
    """

    _has_tflite_graph: ClassVar[bool] = True
    _model: Any
    _old: OldConfig
    _display_name: str
    # A subclass defines `inference` and the forward pass, with the old names for their arguments.
    _infer: Any
    _forward: Any

    def __init__(self, model: Model, config: OldConfig, name: str | None = None) -> None:
        super().__init__()
        # Bypass TensorFlow's tracking, which cannot save a Keras model with several arguments.
        self.__dict__.update(_model=model, _old=config, _display_name=name or config.model_type)
        self._tracked_weights = [weight.value for weight in model.weights]
        self.config = LegacyConfig(config)
        self.inference = CheckedFunction(self._infer, self._specs(None), self._check)
        if self._has_tflite_graph:
            self.inference_tflite = CheckedFunction(
                self._infer, self._specs(1), self._check, "tflite"
            )

    @property
    def name(self) -> str:
        """The name that was given on loading, or else the model's type."""
        return self._display_name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run the forward pass, or given one list of its arguments, `inference`."""
        alone = len(args) == 1 and kwargs.keys() <= {"training"}
        if alone and isinstance(args[0], list | tuple) and self._old.is_acoustic:
            return self.inference(*args[0])
        arguments = inspect.signature(self._forward).bind(*args, **kwargs).arguments
        tensors = checked_tensors(arguments, self._specs(None), self._check)
        return self._forward(**arguments | tensors)

    def load_weights(
        self, filepath: PathLike, by_name: bool = False, skip_mismatch: bool = False
    ) -> None:
        """Take all weights from an old `.h5` file."""
        if skip_mismatch:
            raise StoredError(
                f"skip_mismatch would leave the weights that {filepath} lacks random. To change "
                "a model's symbols or speakers, `tensorflow-tts import` it and `train` from it."
            )
        load_weights(Path(filepath), self._old, self._model)

    def save_weights(self, filepath: PathLike) -> None:
        """Write an `.h5` file that the old project reads too."""
        save_weights(Path(filepath), self._old, self._model)

    def save_pretrained(self, saved_path: PathLike) -> None:
        """Write `config.yml` and `model.h5` into a folder."""
        LegacyConfig(self._old).save_pretrained(saved_path)
        self.save_weights(Path(saved_path) / WEIGHTS)

    def _build(self) -> None:
        """Do nothing. Old scripts call this, but the model is complete from the start."""

    def _specs(self, batch: int | None) -> dict[str, tf.TensorSpec]:
        shapes = {name: ([batch, None][:rank], dtype) for name, (rank, dtype) in _ARGUMENTS.items()}
        bands = self._old.bands
        for name, channels in {"mels": bands, "mel_gts": bands, "noise": 1}.items():
            shapes[name] = [batch, None, channels], tf.float32
        return {name: tf.TensorSpec(*shape, name) for name, shape in shapes.items()}

    def _check(self, arrays: dict[str, np.ndarray]) -> None:
        (first, main), spec = next(iter(arrays.items())), self._model.spec
        ranges = {"input_ids": (0, len(spec.symbols) - 1), "input_lengths": (1, main.shape[1])}
        if len(spec.speakers) > 1:
            ranges["speaker_ids"] = 0, len(spec.speakers) - 1
        for name, array in arrays.items():
            # One ratio or speaker may stand for the whole batch.
            if len(array) != len(main) and not (
                len(array) == 1 and name.endswith(("ratios", "ids"))
            ):
                raise VoiceError(
                    f"{name} has {len(array)} rows and {first} has {len(main)}. "
                    "Give one for each utterance."
                )
            low, high = ranges.get(name, (0 if name == "speed_ratios" else -np.inf, np.inf))
            if (bad := array[~(np.isfinite(array) & (array >= low) & (array <= high))]).size:
                raise VoiceError(
                    f"{name} holds {bad[0]}. Give {self.name} finite values from {low} to {high}."
                )
