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
from tensorflow_tts.layers.filtering import (
    FilterBank,
    Spectrum,
    creak,
    cycles,
    pulses,
)
from tensorflow_tts.layers.fixed_window import clear_past_end
from tensorflow_tts.layers.harmonics import harmonic_ripple
from tensorflow_tts.layers.randomness import next_seed
from tensorflow_tts.modeling.base import DataSpec, Vocoder

_FIRST_KERNEL = 3
# The unit and centre of pitch are fixed, and not the corpus's, so that other speakers fit.
_CENTRE_HZ, _LOG_PITCH_UNIT = 160.0, 0.4
# Smoothing over about the spacing of harmonics leaves the envelope of a mel frame.
_SMOOTHING_HZ = 90.0
# Where the network starts: voiced noise and creak this far below the mel's level, in natural log.
_VOICED_NOISE, _CREAK = -2.0, -0.7
# Breath comes in puffs, one for each pulse.
_PUFF_DEPTH = 0.6
# Where the glottal pulse is strongest, as a multiple of the pitch.
_GLOTTAL_FORMANT = 0.9
_LOG_GAIN_RANGE = (-16.0, 5.0)


@dataclass(frozen=True)
class SourceFilterSettings:
    """The architecture.

    Attributes:
        filters_per_frame: How often the filters change. It must divide the hop.
        points: The frequencies at which a filter's gain is predicted.
        filter_span: The least length of a filter's transform, in steps between filters.
        mixed_phase: Add a learned phase to the minimum one. It starts as that of a glottal pulse,
            without which the waveform has higher peaks than speech, and sounds buzzier.
        creak: Also give the pulse filter irregular pulses where there is no pitch.
    """

    network: StackSettings = StackSettings(
        "convolution", 4, 160, 416, 5, activation="relu", dropout=0
    )
    filters_per_frame: int = 2
    points: int = 96
    filter_span: int = 6
    mixed_phase: bool = False
    creak: bool = False

    def __post_init__(self) -> None:
        require_positive(self, "filters_per_frame")
        require(self.filter_span > 3, f"filter_span must be 4 or more, not {self.filter_span}.")
        require(self.points > 1, f"points must be 2 or more, not {self.points}.")
        require(
            self.network.block == "convolution",
            "network.block must be convolution, because attention cannot be streamed.",
        )


class SourceFilter(Vocoder):
    """Filters a pulse train at the given pitch, and noise (compare arXiv 2401.10460).

    It starts from the envelope of the mel and learns only corrections, and it never has to learn
    where a pulse falls. That is why minutes on a CPU are enough, and why it suits new voices.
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
        self._bank = FilterBank(
            features.hop // count, settings.points, features.sample_rate, settings.filter_span
        )
        self._envelope = _envelope_matrix(features, self._bank.frequencies)
        self.first = Conv(2 * features.bands + 2, width, _FIRST_KERNEL)
        self.network = Stack(settings.network)
        # The curves over frequency to which the head predicts corrections, for each block.
        self._curves = ("pulses", "noise", "phase") if settings.mixed_phase else ("pulses", "noise")
        outputs = count * len(self._curves) * settings.points
        self.head = Conv(width, outputs, initializer="zeros", dtype="float32")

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
            noise.set_shape([None, None, features.hop])
        voiced = tf.cast(f0 > 0, tf.float32)[..., None]
        changes, rate = self._predict(mel, f0, voiced, training), features.sample_rate
        gains = self._log_gains(mel, voiced, changes)

        def filtered(name: str, source: tf.Tensor) -> Spectrum:
            return bank.zero_phase(tf.reshape(clear_past_end(source), shape), gains[name])

        train = pulses(angle, f0, rate)
        voice = filtered("pulses", train + creak(f0, noise) if self.settings.creak else train)
        all_pass = self._glottal_phase(f0) + changes["phase"] if "phase" in changes else None
        voice = bank.minimum_phase(voice, gains["pulses"], all_pass)
        breath = filtered("noise", noise * (1 + _PUFF_DEPTH * voiced * tf.cos(2 * math.pi * angle)))
        # In a fixed window, neither the sources nor the blocks past the end may ring into it.
        real, imaginary = (clear_past_end(voice[n] + breath[n], axis=0) for n in (0, 1))
        return {"audio": bank.join(real, imaginary, shape)}

    def infer(
        self,
        mel: tf.Tensor,
        f0: tf.Tensor,
        phase: tf.Tensor | None = None,
        noise: tf.Tensor | None = None,
    ) -> dict[str, tf.Tensor]:
        return self(self.normalize_mel(mel), f0, phase, noise)

    def _predict(
        self, mel: tf.Tensor, f0: tf.Tensor, voiced: tf.Tensor, training: bool
    ) -> dict[str, tf.Tensor]:
        """Return the network's correction to each curve, `[batch * blocks, points]`."""
        hertz = tf.maximum(f0, 20.0)
        pitch = tf.math.log(hertz / _CENTRE_HZ)[..., None] / _LOG_PITCH_UNIT
        ripple = harmonic_ripple(hertz, self.spec.features)
        hidden = self.first(tf.concat([mel, ripple * voiced, pitch * voiced, voiced], -1))
        hidden = self.network(hidden, tf.ones_like(f0) > 0, training=training)
        curves = tf.reshape(self.head(hidden), [-1, len(self._curves) * self.settings.points])
        return dict(zip(self._curves, tf.split(curves, len(self._curves), -1), strict=True))

    def _log_gains(
        self, mel: tf.Tensor, voiced: tf.Tensor, changes: dict[str, tf.Tensor]
    ) -> dict[str, tf.Tensor]:
        """Return each source's filter: the mel's own envelope, as the network corrects it."""
        levels = tf.exp(tf.minimum(self.denormalize_mel(mel), _LOG_GAIN_RANGE[1]))
        envelope = tf.math.log(tf.reshape(levels, [-1, mel.shape[-1]]) @ self._envelope + 1e-9)
        envelope, voiced = self._for_each_block(envelope), self._for_each_block(voiced)
        below = _CREAK * (1 - voiced) if self.settings.creak else 0.0
        offsets = {"pulses": below, "noise": _VOICED_NOISE * voiced}
        return {
            name: tf.clip_by_value(changes[name] + envelope + offset, *_LOG_GAIN_RANGE)
            for name, offset in offsets.items()
        }

    def _glottal_phase(self, f0: tf.Tensor) -> tf.Tensor:
        """Return `[batch * blocks, points]`: one turn of phase, half done near the pitch."""
        hertz = self._for_each_block(tf.where(f0 > 0, f0, _CENTRE_HZ)[..., None])
        ratio = tf.square(self._bank.frequencies.astype(np.float32) / (_GLOTTAL_FORMANT * hertz))
        return 2 * math.pi * ratio / (1 + ratio)

    def _for_each_block(self, frames: tf.Tensor) -> tf.Tensor:
        """Repeat `[..., channels]` frames to `[batch * blocks, channels]`."""
        repeated = tf.concat([frames] * self.settings.filters_per_frame, -1)
        return tf.reshape(repeated, [-1, frames.shape[-1]])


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
