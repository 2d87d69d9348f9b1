"""What a model declares, so that training, export and synthesis need no case for it."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.preprocessing.dump import Dump, Statistics
from tensorflow_tts.text.settings import TextSettings


@dataclass(frozen=True)
class DataSpec:
    """What a model knows of its data. A symbol's or speaker's id is its index."""

    features: Features
    statistics: Statistics
    text: TextSettings
    symbols: tuple[str, ...]
    speakers: tuple[str, ...]

    @classmethod
    def of(cls, dump: Dump) -> "DataSpec":
        """Return the description of a dump's data."""
        info = dump.info
        return cls(info.features, dump.statistics, info.text, info.symbols, info.speakers)


class Model(Layer):
    """A network with its settings and the description of its data.

    `call` is the forward pass of training, on normalised mels. `infer` is the one function behind
    Python, SavedModel and TFLite. Its mels are plain natural logarithms, so any two models with
    the same features fit together whatever their statistics and log base.

    Attributes:
        architecture: The name under which the class is registered.
        settings_class: The frozen dataclass of its `model` settings.
    """

    architecture: ClassVar[str]
    settings_class: ClassVar[type]

    def __init__(self, settings: Any, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings, self.spec = settings, spec
        factor = spec.features.to_natural_log
        self._mel_mean = factor * np.array(spec.statistics.mel_mean, np.float32)
        self._mel_std = factor * np.array(spec.statistics.mel_std, np.float32)

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        """Return the arguments of `infer`, for a batch of one and any length."""
        raise NotImplementedError

    def infer(self, *args: Any, **inputs: Any) -> dict[str, tf.Tensor]:
        """Compute the named outputs from the inputs that `input_specs` lists."""
        raise NotImplementedError

    def normalize_mel(self, mel: tf.Tensor) -> tf.Tensor:
        """Turn natural-log mels into the scale on which this model trained."""
        return (mel - self._mel_mean) / self._mel_std

    def denormalize_mel(self, mel: tf.Tensor) -> tf.Tensor:
        """Turn mels on this model's own scale into natural-log ones."""
        return mel * self._mel_std + self._mel_mean


class AcousticModel(Model):
    """Turns token ids into `mel` `[batch, frames, bands]` and `durations` `[batch, tokens]`.

    Attributes:
        controls: Float `[batch]` inputs beside `ids` and `speaker`: `speed` (2 is twice as fast)
            and `pitch` (in semitones). A model that samples also takes an int32 `seed`.
        gives: The outputs of `infer`. `f0` is Hz per frame, and 0 where unvoiced. `cut` is 1
            where a decoder had to be stopped at its limit.
    """

    controls: tuple[str, ...] = ()
    gives: tuple[str, ...] = ("mel", "durations")

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        return {
            "ids": tf.TensorSpec([1, None], tf.int32, "ids"),
            "speaker": tf.TensorSpec([1], tf.int32, "speaker"),
            **{name: tf.TensorSpec([1], tf.float32, name) for name in self.controls},
        }

    def speak(self, ids: tf.Tensor, speaker: tf.Tensor, **inputs: Any) -> dict[str, tf.Tensor]:
        """Call `infer`, with every input that is not given at its neutral value."""
        for name, spec in self.input_specs().items():
            if name not in ("ids", "speaker", *inputs):
                shape = [tf.shape(ids)[0], *(size or 1 for size in spec.shape[1:])]
                inputs[name] = tf.fill(shape, tf.constant(int(name == "speed"), spec.dtype))
        return self.infer(ids=ids, speaker=speaker, **inputs)


class Vocoder(Model):
    """Turns frames into `audio` `[batch, frames * hop]`.

    Attributes:
        needs: The outputs of an acoustic model that it takes.
    """

    needs: tuple[str, ...] = ("mel",)

    @property
    def context_frames(self) -> int:
        """How many frames on either side can change a frame's audio."""
        raise NotImplementedError

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        shapes = {"mel": [1, None, self.spec.features.bands], "f0": [1, None]}
        return {name: tf.TensorSpec(shapes[name], tf.float32, name) for name in self.needs}
