"""The small network that predicts duration, pitch or energy."""

from dataclasses import dataclass
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import Speakers, SpeakerTerm
from tensorflow_tts.layers.normalization import LayerNorm
from tensorflow_tts.layers.randomness import dropout


@dataclass(frozen=True)
class PredictorSettings:
    """A predictor's size, and the order of the steps after each convolution."""

    layers: int = 2
    channels: int = 256
    kernel: int = 3
    dropout: float = 0.1
    order: Literal["relu-norm", "norm-relu6"] = "relu-norm"
    norm_epsilon: float = 1e-5

    def __post_init__(self) -> None:
        require_positive(self, "layers", "channels", "kernel", "norm_epsilon")
        require_fraction(self, "dropout")


class Predictor(Layer):
    """Convolutions, then a few numbers for each time step."""

    def __init__(
        self,
        settings: PredictorSettings,
        inputs: int,
        outputs: int = 1,
        speakers: Speakers | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.settings = settings
        widths = [inputs] + [settings.channels] * (settings.layers - 1)
        self.speaker = SpeakerTerm(speakers or Speakers(), inputs)
        self.convs = [Conv(width, settings.channels, settings.kernel) for width in widths]
        self.norms = [LayerNorm(settings.channels, settings.norm_epsilon) for _ in widths]
        small = keras.initializers.VarianceScaling(0.01)
        self.head = Conv(settings.channels, outputs, initializer=small, dtype="float32")

    def call(
        self, values: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Map `[batch, time, inputs]` to float32 `[batch, time, outputs]`, zero on padding."""
        values = self.speaker(values, speaker)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            values = conv(clear_padding(values, valid))
            if self.settings.order == "relu-norm":
                values = norm(tf.nn.relu(values))
            else:
                values = tf.nn.relu6(norm(values))
            values = dropout(values, self.settings.dropout, training)
        return clear_padding(self.head(values), valid)
