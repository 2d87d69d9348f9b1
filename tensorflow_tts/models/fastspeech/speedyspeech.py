"""SpeedySpeech: FastSpeech's plan, with dilated residual convolutions and no attention."""

from dataclasses import dataclass, replace

import tensorflow as tf

from tensorflow_tts.layers.blocks import StackSettings
from tensorflow_tts.layers.postnet import PostnetSettings
from tensorflow_tts.layers.predictor import Predictor, PredictorSettings
from tensorflow_tts.models.fastspeech.model import Encoded, FastSpeech, FastSpeechSettings

_BLOCKS = StackSettings("residual", channels=128, kernel=4, activation="relu", dropout=0.0)


@dataclass(frozen=True)
class SpeedySpeechSettings(FastSpeechSettings):
    """FastSpeech's settings, at the published size."""

    encoder: StackSettings = replace(_BLOCKS, layers=13, dilations=(1, 2, 4))
    decoder: StackSettings = replace(_BLOCKS, layers=17, dilations=(1, 2, 4, 8))
    predictor: PredictorSettings = PredictorSettings(layers=3, channels=128)
    postnet: PostnetSettings = PostnetSettings(layers=0)


class SpeedySpeech(FastSpeech):
    """SpeedySpeech (arXiv 2008.03802), with an aligner in place of its teacher."""

    architecture = "speedyspeech"
    settings_class = SpeedySpeechSettings

    def predict(self, predictor: Predictor, encoded: Encoded, training: bool) -> tf.Tensor:
        # Durations are soon learned by heart, and would take the encoder with them.
        detached = replace(encoded, values=tf.stop_gradient(encoded.values))
        return super().predict(predictor, detached, training)
