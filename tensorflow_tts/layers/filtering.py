"""Pulses, noise, and filters that change over time. All of it is float32."""

import math

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.features import Features

# Half the length of a band-limited pulse, in samples.
_PULSE_REACH = 12.0
# Frequencies are spaced evenly below about this, and by ratio above.
_WARP_HZ = 700.0

# The real and imaginary parts, each `[batch * blocks, bins]`.
Spectrum = tuple[tf.Tensor, tf.Tensor]


def cycles(f0: tf.Tensor, phase: tf.Tensor, features: Features) -> tf.Tensor:
    """Return the phase of each sample in cycles, `[batch, frames, hop]`.

    Args:
        f0: `[batch, frames]` in Hz, 0 where unvoiced.
        phase: `[batch, frames]`, the phase at which each frame starts.
        features: The sample rate and the hop.
    """
    edged = tf.pad(f0, [[0, 0], [1, 1]])
    before, after = edged[:, :-2], edged[:, 2:]
    # Pitch glides within a frame, by a term that is zero at both ends. A leap is no glide.
    slope = (after - before) / 2
    slope *= tf.cast(tf.abs(slope) < 0.2 * tf.minimum(before, after), tf.float32)
    time = np.arange(features.hop, dtype=np.float32) / features.sample_rate
    glide = time * (time / features.frame_seconds - 1) / 2
    return phase[..., None] + f0[..., None] * time + slope[..., None] * glide


def pulses(phase: tf.Tensor, f0: tf.Tensor, sample_rate: int) -> tf.Tensor:
    """Return a train of unit power with a pulse at each whole cycle, silent where unvoiced."""
    period = sample_rate / tf.maximum(f0, 20.0)[..., None]
    distance = tf.maximum(tf.abs(phase - tf.floor(phase + 0.5)) * period, 1e-3)
    taper = tf.square(tf.nn.relu(1 - tf.square(distance / _PULSE_REACH)))
    angle = math.pi * tf.minimum(distance, _PULSE_REACH)
    height = tf.sqrt(period) * tf.cast(f0 > 0, tf.float32)[..., None]
    return tf.sin(angle) / angle * taper * height


def creak(f0: tf.Tensor, noise: tf.Tensor) -> tf.Tensor:
    """Return a train of unit power with one pulse at a random place in each unvoiced frame.

    The pulses of creaky voice are too irregular to have a pitch, and noise in their place is
    heard as a whisper.
    """
    hop = noise.shape[-1]
    place = tf.floor(hop * tf.sigmoid(noise[..., :1]))
    pulse = tf.nn.relu(1 - tf.abs(np.arange(hop, dtype=np.float32) - place))
    return pulse * (math.sqrt(hop) * tf.cast(f0 <= 0, tf.float32)[..., None])


class FilterBank:
    """Filters overlapping blocks of a signal, each by a response of its own.

    The Fourier transforms are matrix products, on the even and the odd part of each block. On
    LiteRT that takes a third of the time of its FFT, and every runtime and delegate has it.

    Args:
        block: Samples from one filter to the next.
        points: The number of frequencies at which a filter's log gain is given.
        sample_rate: Of the signal.
        span: The least size of the transform, in blocks. It bounds how long a filter can ring.

    Attributes:
        frequencies: Those frequencies, in Hz.
        reach: How many samples past its block a filter can act.
    """

    def __init__(self, block: int, points: int, sample_rate: int, span: int = 6) -> None:
        self.block, self.size = block, 1 << (span * block - 1).bit_length()
        # Room before the block, for the half of a zero-phase response that comes early.
        self._lead = self.size // 4 if span >= 6 else block // 2
        self.reach = self.size - self._lead - block
        self.frequencies = np.geomspace(_WARP_HZ, _WARP_HZ + sample_rate / 2, points) - _WARP_HZ
        bins = np.fft.rfftfreq(self.size, 1 / sample_rate)
        spread = np.stack([np.interp(bins, self.frequencies, row) for row in np.eye(points)])
        # The minimum phase is linear in the log gain: fold the cepstrum onto positive time.
        fold = 2.0 * (np.arange(self.size) < self.size // 2)
        angles = np.fft.rfft(np.fft.irfft(spread) * fold).imag
        self._spread, self._angles = spread.astype(np.float32), angles.astype(np.float32)
        # Time counts from the centre of a block's window, which lies between two samples.
        times = np.arange(self.size // 2)[:, None] + 0.5
        turns = 2 * np.pi * times * bins / sample_rate
        basis = np.stack([np.cos(turns), -np.sin(turns)])
        window = np.cos(np.pi * times[:block] / (2 * block)) ** 2
        counts = np.where(np.isin(bins, bins[[0, -1]]), 1, 2)
        self._forward = (basis[:, :block] * window).astype(np.float32)
        self._inverse = (basis * counts / self.size).transpose(0, 2, 1).astype(np.float32)

    def zero_phase(self, signal: tf.Tensor, log_gains: tf.Tensor) -> Spectrum:
        """Filter `[batch, samples]` by `[batch * blocks, points]` gains, into a spectrum."""
        gains, (real, imaginary) = tf.exp(log_gains @ self._spread), self._analyse(signal)
        return real * gains, imaginary * gains

    def minimum_phase(
        self, spectrum: Spectrum, log_gains: tf.Tensor, all_pass: tf.Tensor | None = None
    ) -> Spectrum:
        """Give a filtered spectrum the phase with which it rings as a vocal tract does.

        `all_pass` holds further phases in radians, in the shape of `log_gains`.
        """
        angles = log_gains @ self._angles
        if all_pass is not None:
            angles += all_pass @ self._spread
        (real, imaginary), cosine, sine = spectrum, tf.cos(angles), tf.sin(angles)
        return real * cosine - imaginary * sine, real * sine + imaginary * cosine

    def join(self, real: tf.Tensor, imaginary: tf.Tensor, shape: tf.Tensor) -> tf.Tensor:
        """Turn a spectrum into a signal of `shape`, by overlap-add."""
        even, odd = real @ self._inverse[0], imaginary @ self._inverse[1]
        early, late, block = tf.reverse(even - odd, [1]), even + odd, self.block
        # The transform is circular, so what seems to come before the lead is the end of the tail.
        wrapped = self.size // 2 - self._lead - block
        blocks = tf.concat([early[:, wrapped:], late, early[:, :wrapped]], 1)
        blocks = tf.pad(blocks, [[0, 0], [0, -self.size % block]])
        count = math.ceil(self.size / block)
        pieces = tf.split(tf.reshape(blocks, [shape[0], -1, count * block]), count, 2)
        whole = sum(
            tf.pad(piece, [[0, 0], [delay, count - 1 - delay], [0, 0]])
            for delay, piece in enumerate(pieces)
        )
        return tf.slice(tf.reshape(whole, [shape[0], -1]), [0, self._lead + block // 2], shape)

    def _analyse(self, signal: tf.Tensor) -> Spectrum:
        block, batch = self.block, tf.shape(signal)[0]
        padded = tf.pad(signal, [[0, 0], [block // 2, block - block // 2]])
        halves = tf.reshape(padded, [batch, -1, block])
        early = tf.reverse(tf.reshape(halves[:, :-1], [-1, block]), [1])
        late = tf.reshape(halves[:, 1:], [-1, block])
        return (late + early) @ self._forward[0], (late - early) @ self._forward[1]
