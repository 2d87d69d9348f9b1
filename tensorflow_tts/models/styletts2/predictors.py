"""Durations, pitch and energy, from ALBERT's output and the prosodic style."""

from typing import Any, NamedTuple

import keras
import tensorflow as tf

from tensorflow_tts.layers.base import Layer, lengths_of
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import Timing
from tensorflow_tts.layers.randomness import dropout
from tensorflow_tts.layers.recurrent import LSTM, Bidirectional
from tensorflow_tts.models.styletts2.adain import AdaINBlock, AdaLN, doubled_mask
from tensorflow_tts.models.styletts2.settings import StyleTTS2Settings

# The networks see pitch and energy in these units, which bring both near 1. They are powers of
# two, so that weights which were trained without them convert exactly.
PITCH_UNIT, ENERGY_UNIT = 128.0, 4.0
# A pitch of no more hertz than this means that the step is unvoiced.
UNVOICED = 10.0


class Curves(NamedTuple):
    """Float32 `[batch, 2 * frames]`: two steps for each frame.

    Attributes:
        f0: In Hz.
        energy: The natural logarithm of the power.
        voicing: Logits, if the model predicts them.
    """

    f0: tf.Tensor
    energy: tf.Tensor
    voicing: tf.Tensor | None = None


class CurvePredictor(Layer):
    """Three blocks, the second of which doubles the length and halves the channels."""

    def __init__(self, settings: StyleTTS2Settings, outputs: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        wide, narrow, style = settings.channels, settings.channels // 2, settings.style_channels
        self.blocks = [
            AdaINBlock(wide, wide, style, rate=settings.dropout),
            AdaINBlock(wide, narrow, style, double=True, rate=settings.dropout),
            AdaINBlock(narrow, narrow, style, rate=settings.dropout),
        ]
        self.head = Conv(narrow, outputs, dtype="float32")

    def call(
        self, values: tf.Tensor, style: tf.Tensor, valid: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Map `[batch, frames, channels]` to `[batch, 2 * frames, outputs]`."""
        for block, mask in zip(self.blocks, (valid, valid, doubled_mask(valid)), strict=True):
            values = block(values, style, mask, training=training)
        return self.head(values)


class ProsodyPredictor(Layer):
    """Styled LSTMs over the tokens, with a head for durations and one each for pitch and energy."""

    def __init__(self, settings: StyleTTS2Settings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width, style, self.rate = settings.channels, settings.style_channels, settings.dropout

        def lstm() -> Bidirectional:
            return Bidirectional(LSTM, width + style, width // 2)

        self.lstms = [lstm() for _ in range(settings.predictor_layers)]
        self.norms = [AdaLN(style, width) for _ in self.lstms]
        self.duration_lstm = lstm()
        small = keras.initializers.VarianceScaling(0.1)
        self.duration_head = Conv(width, settings.max_duration, initializer=small, dtype="float32")
        assert self.duration_head.bias is not None
        # An untrained model then gives each token about five frames.
        self.duration_head.bias.assign(
            tf.maximum(2 - tf.range(settings.max_duration * 1.0) / 2, -5)
        )
        self.frame_lstm = lstm()
        self.pitch = CurvePredictor(settings, 2 if settings.voicing else 1)
        self.energy = CurvePredictor(settings, 1)

    def call(
        self, text: tf.Tensor, style: tf.Tensor, valid: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        """Return the float32 token vectors that `duration_logits` and `curves` take."""
        values, lengths = tf.cast(text, tf.float32), lengths_of(valid)
        styles = tf.zeros_like(values[..., :1]) + tf.expand_dims(style, 1)
        for lstm, norm in zip(self.lstms, self.norms, strict=True):
            values = lstm(tf.concat([values, styles], -1), lengths, training=training)
            values = dropout(norm(values, style, valid), self.rate, training)
        return tf.concat([values, styles], -1)

    def duration_logits(self, tokens: tf.Tensor, valid: tf.Tensor, training: bool) -> tf.Tensor:
        """Return `[batch, tokens, max_duration]`, where logit n says that a token has frame n."""
        return self.duration_head(self.duration_lstm(tokens, lengths_of(valid), training=training))

    def curves(self, tokens: tf.Tensor, style: tf.Tensor, timing: Timing, training: bool) -> Curves:
        """Predict pitch and energy for tokens of given durations."""
        frames = self.frame_lstm(timing.expand(tokens), lengths_of(timing.valid), training=training)
        pitch, *voicing = tf.unstack(
            self.pitch(frames, style, timing.valid, training=training), axis=-1
        )
        energy = tf.squeeze(self.energy(frames, style, timing.valid, training=training), -1)
        return Curves(PITCH_UNIT * pitch, ENERGY_UNIT * energy, *voicing)


def expected_frames(logits: tf.Tensor) -> tf.Tensor:
    """Turn the result of `duration_logits` into float32 `[batch, tokens]` frames."""
    return tf.reduce_sum(tf.sigmoid(logits), -1)
