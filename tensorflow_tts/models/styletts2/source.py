"""The harmonic source, and the short Fourier transforms into and out of the generator."""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.conv_ops import convolve
from tensorflow_tts.layers.convolution import pad_time
from tensorflow_tts.models.styletts2.adain import regroup
from tensorflow_tts.models.styletts2.predictors import UNVOICED

_AMPLITUDE = 0.1
# A window is this many hops long.
OVERLAP = 4
# Smaller values are rounding noise, whose angle would differ from one runtime to the next.
_EMPTY, _REAL = 1e-5, 1e-6


def bins_of(hop: int) -> int:
    """Return the number of frequencies in the STFT of a hop."""
    return OVERLAP * hop // 2 + 1


def _basis(hop: int) -> np.ndarray:
    """Return `[window, 2 * bins]`: the real parts of the Hann-windowed DFT, then the imaginary."""
    size = OVERLAP * hop
    window = np.sin(np.pi * np.arange(size) / size) ** 2
    spectra = np.fft.rfft(np.diag(window))
    return np.concatenate([spectra.real, spectra.imag], 1)


class HarmonicSource(Layer):
    """A fixed mixture of sines at the multiples of the pitch, as a spectrum.

    Args:
        harmonics: The number of sines.
        step: Samples from one value of the pitch to the next.
        hop: That of the STFT.
        sample_rate: Of the audio.
    """

    def __init__(
        self, harmonics: int, step: int, hop: int, sample_rate: int, **kwargs: Any
    ) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.step, self.hop, self.sample_rate = step, hop, sample_rate
        self.count = 2 * step // hop
        self.width = (self.count + 1) * 2 * bins_of(hop)
        # No gradient can pass through the angles of empty bins, so these are never trained.
        spread = keras.initializers.RandomUniform(0.2, 0.5)
        self.mix = self.weight("mix", (harmonics, 1), spread, trainable=False)
        self.bias = self.weight("bias", (1,), "zeros", trainable=False)

    def call(self, f0: tf.Tensor) -> tf.Tensor:
        """Map `[batch, 2 * frames]` in Hz to `[batch, frames, width]`.

        A frame's row holds its spectra, and then the one at its end, each with the real parts
        first. Angles are left to `polar`, because only these parts can be compared after rounding.
        """
        reach = OVERLAP * self.hop // 2
        padded = pad_time(tf.expand_dims(self.signal(f0), -1), reach, reach, "reflect")
        basis = tf.constant(_basis(self.hop)[:, None], tf.float32)
        spectra = tf.stop_gradient(convolve(padded, basis, stride=self.hop))
        within = regroup(spectra[:, :-1], -1, self.count * spectra.shape[-1])
        return tf.concat([within, spectra[:, self.count :: self.count]], -1)

    def polar(self, rows: tf.Tensor) -> tf.Tensor:
        """Turn the result of `call` into `[batch, spectra, 2 * bins]` magnitudes and angles."""
        size = 2 * bins_of(self.hop)
        spectra = tf.concat([regroup(rows[..., :-size], -1, size), rows[:, -1:, -size:]], 1)
        real, imaginary = tf.split(spectra, 2, -1)
        magnitude = tf.sqrt(tf.square(real) + tf.square(imaginary))
        # A negative real bin must get +pi, as it did in training, and never -pi.
        angle = tf.atan2(tf.where(tf.abs(imaginary) > _REAL, imaginary, 0.0), real)
        return tf.concat([magnitude, tf.where(magnitude > _EMPTY, angle, 0.0)], -1)

    def signal(self, f0: tf.Tensor) -> tf.Tensor:
        """Return the `[batch, samples]` waveform. Its phase is linear between centres of steps."""
        multiples = np.arange(1, self.mix.shape[0] + 1, dtype=np.float32)
        # In cycles, and without whole ones, so that a long sentence loses no precision.
        rate = _fraction(tf.expand_dims(f0 / self.sample_rate, -1) * multiples)
        centres = _fraction(tf.cumsum(_fraction(self.step * rate), 1))
        before, after = (pad_time(rate[:, 1:], *ends, "zeros") for ends in ((1, 0), (0, 1)))
        offsets = np.arange(self.step, dtype=np.float32) - (self.step - 1) / 2
        phase = centres[..., None] + before[..., None] * np.minimum(offsets, 0)
        phase += after[..., None] * np.maximum(offsets, 0)
        mixed = tf.reduce_sum(tf.sin(2 * math.pi * _fraction(phase)) * self.mix, 2)
        voiced = tf.expand_dims(tf.cast(f0 > UNVOICED, tf.float32), -1)
        return regroup(tf.tanh(_AMPLITUDE * voiced * mixed + self.bias), -1)


def _fraction(values: tf.Tensor) -> tf.Tensor:
    return values - tf.floor(values)


def inverse_stft(magnitude: tf.Tensor, angle: tf.Tensor, hop: int) -> tf.Tensor:
    """Map `[batch, steps + 1, bins]` to `[batch, steps * hop]`, by one fixed convolution.

    Like Kokoro's ONNX file, it does not divide by the sum of the squared windows, which is 1.5.
    """
    counts = np.full(bins_of(hop), 2.0)
    counts[[0, -1]] = 1
    inverse = _basis(hop) * np.tile(counts, 2) / (OVERLAP * hop)
    kernel = inverse.reshape(OVERLAP, hop, -1)[::-1].transpose(0, 2, 1)
    spectrum = tf.concat([magnitude * tf.cos(angle), magnitude * tf.sin(angle)], -1)
    padded = pad_time(spectrum, OVERLAP // 2 - 1, OVERLAP // 2 - 1, "zeros")
    return regroup(convolve(padded, tf.constant(kernel, tf.float32)), -1)
