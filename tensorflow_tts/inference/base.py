"""What the old model objects have in common."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import StoredError, VoiceError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.inference.configs import Config
from tensorflow_tts.inference.hub import WEIGHTS
from tensorflow_tts.inference.tracing import CheckedFunction, as_array
from tensorflow_tts.legacy.checkpoints import load_weights, save_weights
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.inspection import inspect_weights
from tensorflow_tts.modeling.base import Model

# The rank and type of each old argument. Mels and noise are added for each model.
_ARGUMENTS = {
    **dict.fromkeys(("input_ids", "duration_gts"), (2, tf.int32)),
    **dict.fromkeys(("input_lengths", "speaker_ids", "mel_lengths"), (1, tf.int32)),
    **dict.fromkeys(("speed_ratios", "f0_ratios", "energy_ratios"), (1, tf.float32)),
    **dict.fromkeys(("f0_gts", "energy_gts"), (2, tf.float32)),
}


class Pretrained(tf.Module):
    """One of our models behind the old calls. It computes nothing itself.

    Attributes:
        config: The config that it was built from.
        inference: Synthesis, with the old arguments and results.
        inference_tflite: The same for a batch of one, to hand to the TFLite converter.
    """

    _converts: ClassVar[bool] = True
    _model: Any
    _old: OldConfig
    _title: str

    def __init__(self, model: Model, config: OldConfig, name: str | None = None) -> None:
        super().__init__()
        # Set past TensorFlow's tracking, which cannot save a Keras model with several arguments.
        self.__dict__.update(_model=model, _old=config, _title=name or config.model_type)
        self._kept = [weight.value for weight in model.weights]
        self.config = Config(config)
        self.inference = CheckedFunction(self._infer, self._specs(None), self._check)
        if self._converts:
            self.inference_tflite = CheckedFunction(
                self._infer, self._specs(1), self._check, "tflite"
            )

    @property
    def name(self) -> str:
        """The name that was given on loading, or else the model's type."""
        return self._title

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run the forward pass, or given one list of its arguments, `inference`."""
        alone = len(args) == 1 and kwargs.keys() <= {"training"}
        if alone and isinstance(args[0], list | tuple) and self._old.is_acoustic:
            return self.inference(*args[0])
        return self._forward(*args, **kwargs)

    def load_weights(
        self, filepath: PathLike, by_name: bool = False, skip_mismatch: bool = False
    ) -> None:
        """Take all weights from an old `.h5` file."""
        if skip_mismatch:
            raise StoredError(
                f"skip_mismatch would leave the weights that {filepath} lacks random. To change "
                "a model's symbols or speakers, `tensorflow-tts import` it and `train` from it."
            )
        inspect_weights(Path(filepath), self._old)
        load_weights(Path(filepath), self._old, self._model)

    def save_weights(self, filepath: PathLike) -> None:
        """Write an `.h5` file that the old project reads too."""
        save_weights(Path(filepath), self._old, self._model)

    def save_pretrained(self, saved_path: PathLike) -> None:
        """Write `config.yml` and `model.h5` into a folder."""
        Config(self._old).save_pretrained(saved_path)
        self.save_weights(Path(saved_path) / WEIGHTS)

    def _build(self) -> None:
        """Do nothing. Old scripts call this, but the model is complete from the start."""

    def _infer(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def _forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def _specs(self, batch: int | None) -> dict[str, tf.TensorSpec]:
        shapes = {name: ([batch, None][:rank], dtype) for name, (rank, dtype) in _ARGUMENTS.items()}
        for name, channels in (
            ("mels", self._old.bands),
            ("mel_gts", self._old.bands),
            ("noise", 1),
        ):
            shapes[name] = [batch, None, channels], tf.float32
        return {name: tf.TensorSpec(*shape, name) for name, shape in shapes.items()}

    def _tensors(self, **arguments: Any) -> list[tf.Tensor]:
        """Check and convert the arguments of a forward pass."""
        if tf.executing_eagerly():
            specs = self._specs(None)
            arguments = {name: as_array(value, specs[name]) for name, value in arguments.items()}
            self._check(arguments)
        return [tf.convert_to_tensor(value) for value in arguments.values()]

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
            if (odd := array[~(np.isfinite(array) & (array >= low) & (array <= high))]).size:
                raise VoiceError(
                    f"{name} holds {odd[0]}. Give {self.name} finite values from {low} to {high}."
                )
