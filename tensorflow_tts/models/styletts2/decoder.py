"""The AdaIN decoder, which joins the text with pitch and energy in the acoustic style."""

from typing import Any

import keras
import tensorflow as tf

from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.models.styletts2.adain import AdaINBlock, doubled_mask, regroup
from tensorflow_tts.models.styletts2.predictors import ENERGY_UNIT, PITCH_UNIT
from tensorflow_tts.models.styletts2.settings import StyleTTS2Settings


class AdaINDecoder(Layer):
    """Styled blocks, each of which reads the text, the pitch and the energy again."""

    def __init__(self, settings: StyleTTS2Settings, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        own, style = settings.decoder, settings.style_channels
        average = keras.initializers.Constant(1 / 3)
        self.pitch = Conv(1, 1, 3, stride=2, initializer=average)
        self.energy = Conv(1, 1, 3, stride=2, initializer=average)
        self.text = Conv(settings.channels, own.text_channels)
        self.first = AdaINBlock(settings.channels + 2, own.channels, style)
        inputs = own.channels + own.text_channels + 2
        self.blocks = [AdaINBlock(inputs, own.channels, style) for _ in range(own.blocks - 2)]
        self.blocks.append(AdaINBlock(inputs, own.output_channels, style, double=True))

    def call(
        self, text: tf.Tensor, f0: tf.Tensor, energy: tf.Tensor, style: tf.Tensor, valid: tf.Tensor
    ) -> tf.Tensor:
        """Map `[batch, frames, channels]` to float32 `[batch, frames, 2 * output_channels]`.

        A row holds both steps of its frame. `f0` and `energy` are as in `Curves`.
        """
        steps = doubled_mask(valid)
        curves = [
            conv(clear_padding(tf.expand_dims(curve / unit, -1), steps))
            for conv, curve, unit in (
                (self.pitch, f0, PITCH_UNIT),
                (self.energy, energy, ENERGY_UNIT),
            )
        ]
        values = self.first(tf.concat([self.cast(text), *curves], -1), style, valid)
        narrow = self.text(text)
        for block in self.blocks:
            values = block(tf.concat([values, narrow, *curves], -1), style, valid)
        return clear_padding(regroup(tf.cast(values, tf.float32), -1, 2 * values.shape[-1]), valid)
