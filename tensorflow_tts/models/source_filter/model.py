"""A source-filter vocoder: a small network shapes pulses and noise, a few times a frame."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import mel_frequencies
from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.blocks import Stack, StackSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.harmonics import harmonic_ripple
from tensorflow_tts.layers.randomness import next_seed
from tensorflow_tts.modeling.base import DataSpec, Vocoder
from tensorflow_tts.models.source_filter.filtering import FilterBank, cycles, pulses

_FIRST_KERNEL = 3
# The unit and centre of pitch are fixed, and not the corpus's, so that other speakers fit.
_CENTRE_HZ, _LOG_PITCH_UNIT = 160.0, 0.4
# Smoothing over about the spacing of harmonics leaves the envelope of a mel frame.
_SMOOTHING_HZ = 90.0
# Where the network starts: voiced noise this far below the pulses, in natural log.
_VOICED_NOISE = -2.0
# Breath comes in puffs, one for each pulse.
_PUFF_DEPTH = 0.6
_LOG_GAIN_RANGE = (-16.0, 5.0)


@dataclass(frozen=True)
class SourceFilterSettings:
    """The architecture.

    Attributes:
        filters_per_frame: How often the filters change. It must divide the hop.
        points: The frequencies at which a filter's gain is predicted.
    """

    network: StackSettings = StackSettings(
        "convolution", 4, 160, 416, 5, activation="relu", dropout=0
    )
    filters_per_frame: int = 2
    points: int = 96

    def __post_init__(self) -> None:
        require_positive(self, "filters_per_frame")
        require(self.points > 1, f"points must be 2 or more, not {self.points}.")
        require(
            self.network.block == "convolution",
            "network.block must be convolution, because attention cannot be streamed.",
        )


class SourceFilter(Vocoder):
    """Filters a pulse train at the given pitch, and noise (compare arXiv 2401.10460).

    It starts from the envelope of the mel and learns only corrections, and it never has to learn
    a phase. That is why minutes on a CPU are enough, and why it suits voices it has not heard.
    """

    architecture = "source-filter"
    settings_class = SourceFilterSettings
    needs = ("mel", "f0")

    def __init__(self, settings: SourceFilterSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        features, count, width = (
            spec.features,
            settings.filters_per_frame,
            settings.network.channels,
        )
        require(
            features.hop % count == 0,
            f"model.filters_per_frame ({count}) must divide the hop ({features.hop}). Try 1.",
        )
        self._bank = FilterBank(features.hop // count, settings.points, features.sample_rate)
        self._envelope = _envelope_matrix(features, self._bank.frequencies)
        self.first = Conv(2 * features.bands + 2, width, _FIRST_KERNEL)
        self.network = Stack(settings.network)
        self.head = Conv(width, count * 2 * settings.points, initializer="zeros", dtype="float32")

    @property
    def context_frames(self) -> int:
        network = self.settings.network
        seen = _FIRST_KERNEL // 2 + network.layers * (network.kernel // 2)
        return int(seen + math.ceil(self._bank.reach / self.spec.features.hop))

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        # Both come from outside, so that chunks of a sentence join without a seam.
        return super().input_specs() | {
            "phase": tf.TensorSpec([1, None], name="phase"),
            "noise": tf.TensorSpec([1, None, self.spec.features.hop], name="noise"),
        }

    def call(
        self,
        mel: tf.Tensor,
        f0: tf.Tensor,
        phase: tf.Tensor | None = None,
        noise: tf.Tensor | None = None,
        training: bool = False,
    ) -> dict[str, tf.Tensor]:
        """Return float32 `audio` `[batch, frames * hop]`.

        Args:
            mel: Normalised `[batch, frames, bands]`.
            f0: `[batch, frames]` in Hz, 0 where unvoiced.
            phase: `[batch, frames]`, the cycles of pitch before each frame, less whole ones.
            noise: Standard normal `[batch, frames, hop]`.
            training: Whether gradients are needed.
        """
        features, bank = self.spec.features, self._bank
        shape = tf.shape(f0) * [1, features.hop]
        if phase is None:
            phase = tf.cumsum(f0 * features.frame_seconds % 1, 1, exclusive=True) % 1
        angle = cycles(f0, phase, features)
        if noise is None:
            noise = tf.random.stateless_normal(tf.shape(angle), next_seed() if training else (0, 0))
        voiced = tf.cast(f0 > 0, tf.float32)[..., None]
        noise *= 1 + _PUFF_DEPTH * voiced * tf.cos(2 * math.pi * angle)
        pulse_gains, noise_gains = self._log_gains(mel, f0, voiced, training)
        source = tf.reshape(pulses(angle, f0, features.sample_rate), shape)
        voice = bank.minimum_phase(source, pulse_gains)
        breath = bank.zero_phase(tf.reshape(noise, shape), noise_gains)
        spectrum = voice[0] + breath[0], voice[1] + breath[1]
        return {"audio": bank.join(*spectrum, shape, portable=not training)}

    def infer(
        self,
        mel: tf.Tensor,
        f0: tf.Tensor,
        phase: tf.Tensor | None = None,
        noise: tf.Tensor | None = None,
    ) -> dict[str, tf.Tensor]:
        return self(self.normalize_mel(mel), f0, phase, noise)

    def _log_gains(
        self, mel: tf.Tensor, f0: tf.Tensor, voiced: tf.Tensor, training: bool
    ) -> list[tf.Tensor]:
        """Return the filters of the pulses and of the noise, each `[batch * blocks, points]`."""
        hertz, points = tf.maximum(f0, 20.0), self.settings.points
        pitch = tf.math.log(hertz / _CENTRE_HZ)[..., None] / _LOG_PITCH_UNIT
        ripple = harmonic_ripple(hertz, self.spec.features)
        hidden = self.first(tf.concat([mel, ripple * voiced, pitch * voiced, voiced], -1))
        hidden = self.network(hidden, tf.ones_like(f0) > 0, training=training)
        changes = tf.reshape(self.head(hidden), [-1, self.settings.filters_per_frame, 2 * points])

        levels = tf.exp(tf.minimum(self.denormalize_mel(mel), _LOG_GAIN_RANGE[1]))
        envelope = tf.math.log(tf.reshape(levels, [-1, mel.shape[-1]]) @ self._envelope + 1e-9)
        start = tf.concat([envelope, envelope + _VOICED_NOISE * tf.reshape(voiced, [-1, 1])], -1)
        gains = tf.clip_by_value(changes + start[:, None], *_LOG_GAIN_RANGE)
        return list(tf.split(tf.reshape(gains, [-1, 2 * points]), 2, -1))


def _envelope_matrix(features: Features, frequencies: np.ndarray) -> np.ndarray:
    """Return `[bands, points]`, from mel magnitudes to the gains that give them to white noise."""
    centres = mel_frequencies(features)[:, None]
    nearest = np.clip(frequencies, centres[0], centres[-1])
    width = np.maximum(_SMOOTHING_HZ, np.gradient(centres, axis=0) / 2) if len(centres) > 1 else 1e4
    weights = np.exp(-(((centres - nearest) / width) ** 2) / 2)
    # The mean magnitude of unit noise under a Hann window, and a band's share of it.
    level = (
        math.sqrt(features.window * 3 / 8 * math.pi / 4) * features.fft_size / features.sample_rate
    )
    return (weights / weights.sum(0) / level).astype(np.float32)
