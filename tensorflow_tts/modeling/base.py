"""What a model declares, so that training, export and synthesis need no case for it."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.controls import Control
from tensorflow_tts.core.settings import require
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.store.model import DataSpec, Interface, Role


class Model(Layer):
    """A network with its settings and the description of its data.

    `call` is the forward pass of training, on normalised mels. `infer` is the one function behind
    Python and every export. Its mels are plain natural logarithms, so any two models with the
    same features fit together whatever their statistics and log base.

    Attributes:
        architecture: The name under which the class is registered.
        role: Its place in a voice. It is stored, with the names of the inputs and outputs.
        gives: The names of the outputs of `infer`.
        settings_class: The frozen dataclass of its `model` settings.
        text_layers: The layers that read the text, which `train.freeze=[text]` holds.
        tolerances: Outputs that rounding moves further than usual, each with the difference that
            an export's self-check allows in it.
        autoregressive: Whether `infer` loops over frames, and makes each from those before it.
    """

    architecture: ClassVar[str]
    role: ClassVar[Role]
    gives: tuple[str, ...]
    settings_class: ClassVar[type]
    text_layers: ClassVar[tuple[str, ...]] = ()
    tolerances: Mapping[str, float] = MappingProxyType({})
    autoregressive = False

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

    def interface(self) -> Interface:
        """Return what a model folder stores of the model's role, inputs and outputs."""
        return Interface(self.role, tuple(self.input_specs()), tuple(self.gives))

    def normalize_mel(self, mel: tf.Tensor) -> tf.Tensor:
        """Turn natural-log mels into the scale on which this model trained."""
        return (mel - self._mel_mean) / self._mel_std

    def denormalize_mel(self, mel: tf.Tensor) -> tf.Tensor:
        """Turn mels on this model's own scale into natural-log ones."""
        return mel * self._mel_std + self._mel_mean


class TextModel(Model):
    """A model that takes token ids and a speaker.

    Attributes:
        controls: Float `[batch]` inputs beside `ids` and `speaker`, such as `speed` (2 is twice as
            fast) and `pitch` (in semitones).
        samples: Whether it also takes an int32 `[batch]` `seed`.
    """

    controls: Mapping[str, Control] = MappingProxyType({})
    samples = False

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        size = self.spec.speaker_kind.embedding_size
        kinds = {
            "ids": ([1, None], tf.int32),
            "speaker": ([1, size], tf.float32) if size else ([1], tf.int32),
            **dict.fromkeys(self.controls, ([1], tf.float32)),
            **({"seed": ([1], tf.int32)} if self.samples else {}),
        }
        return {name: tf.TensorSpec(*kind, name) for name, kind in kinds.items()}

    def speak(self, ids: tf.Tensor, speaker: tf.Tensor, **inputs: Any) -> dict[str, tf.Tensor]:
        """Call `infer`, with every input that is not given at its default."""
        return self.infer(ids=ids, speaker=speaker, **self.with_defaults(ids, inputs))

    def with_defaults(self, ids: tf.Tensor, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return all inputs but `ids` and `speaker`: those given, and the defaults of the rest."""
        inputs = dict(given)
        for name, spec in self.input_specs().items():
            if name not in ("ids", "speaker", *inputs):
                shape = [tf.shape(ids)[0], *(size or 1 for size in spec.shape[1:])]
                value = self.controls[name].default if name in self.controls else 0
                inputs[name] = tf.fill(shape, tf.constant(value, spec.dtype))
        return inputs


class AcousticModel(TextModel):
    """Turns token ids into `mel` `[batch, frames, bands]` and `durations` `[batch, tokens]`.

    Attributes:
        gives: The outputs of `infer`. `f0` is Hz per frame, and 0 where unvoiced. `linear` holds
            natural-log magnitudes for Griffin-Lim. `cut` is 1 where a decoder had to be stopped.
    """

    role = "acoustic"
    gives: tuple[str, ...] = ("mel", "durations")


class EndToEndModel(TextModel):
    """Turns token ids into `audio` `[batch, frames * hop]` and `durations` `[batch, tokens]`.

    It does so in two halves, which synthesis runs as it runs an acoustic model and a vocoder:
    the encoder once for a sentence, and the decoder on one chunk of frames at a time.
    """

    role = "end_to_end"
    gives = ("audio", "durations")

    @property
    def context_frames(self) -> int | None:
        """How many frames on either side can change a frame's audio, or None if all can."""
        raise NotImplementedError

    def encode(self, *args: Any, **inputs: Any) -> dict[str, tf.Tensor]:
        """From the inputs of `infer`, return `durations` and all that `decoder_specs` lists."""
        raise NotImplementedError

    def decoder_specs(self) -> dict[str, tf.TensorSpec]:
        """Return the arguments of `decode`: `latent` `[1, frames, channels]`, and any others.

        Those whose second axis is free have a row for each frame. The rest hold for a sentence.
        """
        raise NotImplementedError

    def decode(self, *args: Any, **inputs: Any) -> dict[str, tf.Tensor]:
        """Return the `audio` of some frames."""
        raise NotImplementedError

    def infer(self, **inputs: Any) -> dict[str, tf.Tensor]:
        encoded = self.encode(**inputs)
        decoded = self.decode(**{name: encoded[name] for name in self.decoder_specs()})
        return {"audio": decoded["audio"], "durations": encoded["durations"]}


class Vocoder(Model):
    """Turns frames into `audio` `[batch, frames * hop]`.

    Attributes:
        needs: The outputs of an acoustic model that it takes.
    """

    role = "vocoder"
    gives = ("audio",)
    needs: tuple[str, ...] = ("mel",)

    @property
    def context_frames(self) -> int:
        """How many frames on either side can change a frame's audio."""
        raise NotImplementedError

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        shapes = {"mel": [1, None, self.spec.features.bands], "f0": [1, None]}
        return {name: tf.TensorSpec(shapes[name], tf.float32, name) for name in self.needs}


def require_hop(key: str, scales: tuple[int, ...], hop: int, subbands: int = 1) -> None:
    """Refuse a generator that would not make one hop of samples from each frame."""
    product = subbands * math.prod(scales)
    also = f" and model.subbands ({subbands})" if subbands > 1 else ""
    require(
        product == hop,
        f"{key} {list(scales)}{also} multiply to {product}, "
        f"but the features have a hop of {hop}. Choose scales that multiply to the hop.",
    )
