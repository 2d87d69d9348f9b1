"""Distances between waveforms that ignore phase."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import mel_filters

# FFT size, hop and window.
Resolution = tuple[int, int, int]

# Below this root-mean-square level a recording counts as silence, and is not divided by.
_SILENCE = 0.005
# Resampling from 16 kHz leaves these frequencies whole, and those above the last one empty.
_KEPT_HZ, _EMPTY_HZ = (6000, 7400), 8200
# No recording falls by 50 dB across that edge by itself.
_CLIFF = 1e-5
# A window shorter than a pitch period, the bins at which its bands meet, and the frames pooled.
_ENVELOPE, _ENVELOPE_EDGES, _ENVELOPE_FRAMES = (64, 16, 64), (1, 3, 5, 7, 9, 12, 15, 19, 25, 33), 32
ENVELOPE_SAMPLES = _ENVELOPE[2] + (_ENVELOPE_FRAMES - 1) * _ENVELOPE[1]


def magnitudes(audio: tf.Tensor, resolution: Resolution) -> tf.Tensor:
    """Map `[batch, samples]` to `[batch, frames, bins]`, with a finite gradient at silence."""
    size, hop, window = resolution

    # TensorFlow's own gradient goes through a complex transform of twice the size, and a scatter.
    @tf.custom_gradient
    def measure(audio: tf.Tensor) -> Any:
        spectrum = tf.signal.stft(audio, window, hop, size)
        real, imaginary = tf.math.real(spectrum), tf.math.imag(spectrum)
        result = tf.sqrt(tf.square(real) + tf.square(imaginary) + 1e-7)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            # The inverse transform counts each bin twice, except those that have no mirror image.
            counts = np.where(2 * np.arange(size // 2 + 1) % size, 2, 1)
            share = upstream / result * (size / counts).astype(np.float32)
            frames = tf.signal.irfft(tf.complex(real * share, imaginary * share), [size])
            frames = frames[..., :window] * tf.signal.hann_window(window)
            summed = tf.signal.overlap_and_add(frames, hop)
            return tf.pad(summed, [[0, 0], [0, tf.shape(audio)[1] - tf.shape(summed)[1]]])

        return result, gradient

    return measure(tf.cast(audio, tf.float32))


def stft_loss(fake: tf.Tensor, real: tf.Tensor, resolutions: Sequence[Resolution]) -> tf.Tensor:
    """Average spectral convergence and log-magnitude error over resolutions (arXiv 1910.11480)."""
    total = 0.0
    for resolution in resolutions:
        made, heard = magnitudes(fake, resolution), magnitudes(real, resolution)
        floor = _SILENCE * math.sqrt(resolution[2] * 3 / 8)
        convergence = _rms(made - heard) / tf.maximum(_rms(heard), floor)
        total += (convergence + _log_distance(made, heard)) / 2
    return total / len(resolutions)


def mel_loss(fake: tf.Tensor, real: tf.Tensor, features: Features) -> tf.Tensor:
    """Return the mean absolute difference of natural-log mels."""
    filters = tf.constant(mel_filters(features).T, tf.float32)
    resolution = (features.fft_size, features.hop, features.window)
    made, heard = (tf.matmul(magnitudes(audio, resolution), filters) for audio in (fake, real))
    return _log_distance(made, heard)


def envelope_loss(fake: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
    """Compare how deep the valleys and how high the peaks of each band's envelope are.

    A short STFT compared frame by frame punishes a pulse twice unless it falls where the real one
    did, so a vocoder that cannot know that place learns to make noise. These statistics are taken
    over a few pitch periods, and do not depend on the place.
    """
    bands = np.arange(_ENVELOPE[0] // 2 + 1)[:, None] >= _ENVELOPE_EDGES
    bands = (bands[:, :-1] & ~bands[:, 1:]).astype(np.float32)

    def statistics(audio: tf.Tensor) -> tf.Tensor:
        level = tf.sqrt(tf.square(magnitudes(audio, _ENVELOPE)) @ bands)
        powers = tf.concat([tf.math.log(level), tf.square(level), tf.square(tf.square(level))], -1)
        means = tf.nn.avg_pool1d(powers, _ENVELOPE_FRAMES, _ENVELOPE_FRAMES // 2, "VALID")
        valleys, energy, peaks = tf.split(means, 3, -1)
        middle = tf.math.log(energy) / 2
        return tf.concat([middle - valleys, tf.math.log(peaks) / 4 - middle, middle / 2], -1)

    return tf.reduce_mean(tf.abs(statistics(fake) - statistics(real)), [1, 2])


def fill_missing_band(fake: tf.Tensor, real: tf.Tensor, sample_rate: int) -> tf.Tensor:
    """Give `fake` the top band of `real`, in each example whose recording was made at 16 kHz.

    No loss or discriminator can then tell the two apart in the band that the recording lacks.
    """
    if sample_rate <= 2 * _EMPTY_HZ:
        # There is no band to lack, and every recording would seem to lack it.
        return fake
    samples = tf.shape(real)[1]
    hertz = tf.cast(tf.range(samples // 2 + 1) / samples * sample_rate, tf.float32)
    power = tf.square(tf.abs(tf.signal.rfft(real * tf.signal.hann_window(samples))))
    kept = tf.cast((hertz > _KEPT_HZ[0]) & (hertz < _KEPT_HZ[1]), tf.float32)
    empty = tf.cast(hertz > _EMPTY_HZ, tf.float32)
    is_narrow = tf.reduce_sum(power * empty, 1) < _CLIFF * tf.reduce_sum(power * kept, 1)
    # A ramp, because a sharp edge would ring through the whole segment.
    ramp = tf.clip_by_value((hertz - _KEPT_HZ[1]) / 300, 0.0, 1.0)
    mask = tf.cast(tf.cast(is_narrow, tf.float32)[:, None] * ramp, tf.complex64)

    # The filter is symmetric, so it is also its own gradient.
    @tf.custom_gradient
    def high_pass(audio: tf.Tensor) -> Any:
        def apply(values: tf.Tensor) -> tf.Tensor:
            return tf.signal.irfft(tf.signal.rfft(values) * mask, [samples])

        return apply(audio), apply

    return fake + high_pass(real - fake)


def _rms(values: tf.Tensor) -> tf.Tensor:
    return tf.sqrt(tf.reduce_mean(tf.square(values), [1, 2]) + 1e-12)


def _log_distance(made: tf.Tensor, heard: tf.Tensor) -> tf.Tensor:
    return tf.reduce_mean(tf.abs(tf.math.log(made / heard)), [1, 2])
