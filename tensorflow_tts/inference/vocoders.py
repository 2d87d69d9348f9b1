"""The four vocoders behind their old calls. They take standardised mels."""

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.inference.base import Pretrained


class Generator(Pretrained):
    """Gives `[batch, samples, 1]`."""

    def _infer(self, mels: tf.Tensor) -> tf.Tensor:
        out = self._model(mels)
        # The old plain class had no filter bank, whatever its number of outputs.
        if "subbands" in out and self._old.model_type == "melgan_generator":
            return out["subbands"]
        return tf.expand_dims(out["audio"], -1)

    def _forward(self, mels: Any, training: bool = False, **ignored: Any) -> tf.Tensor:
        return self.inference(mels)


class ParallelWaveGAN(Generator):
    """Gives `[batch, samples, 1]` from noise of that shape, by default one fixed draw."""

    _converts = False

    def _infer(self, mels: tf.Tensor, noise: tf.Tensor | None = None) -> tf.Tensor:
        return tf.expand_dims(self._model(mels, noise)["audio"], -1)

    def _check(self, arrays: dict[str, np.ndarray]) -> None:
        super()._check(arrays)
        samples = arrays["mels"].shape[1] * self._model.spec.features.hop
        if "noise" in arrays and arrays["noise"].shape[1] != samples:
            raise VoiceError(
                f"noise has {arrays['noise'].shape[1]} samples, but these mels make {samples}. "
                "Give one value for each sample."
            )
