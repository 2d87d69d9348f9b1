"""The pseudo-quadrature mirror filter (PQMF) bank of Multi-band MelGAN."""

from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.conv_ops import convolve


@dataclass(frozen=True)
class PqmfSettings:
    """The Kaiser-windowed prototype filter. Its cutoff, if left out, is fitted to the bands."""

    taps: int = 62
    cutoff: float | None = None
    beta: float = 9.0

    def __post_init__(self) -> None:
        require_positive(self, "taps", "cutoff", "beta")
        require(self.taps % 2 == 0, f"taps must be even, not {self.taps}.")


class Pqmf:
    """PQMF analysis (`split`) and synthesis (`join`) of critically sampled bands, in float32."""

    def __init__(self, bands: int, settings: PqmfSettings) -> None:
        self.bands, self.half = bands, settings.taps // 2
        time = np.arange(-self.half, self.half + 1)
        window = np.kaiser(len(time), settings.beta)
        cutoff = settings.cutoff or _best_cutoff(bands, time, window)
        prototype = 2 * cutoff * np.sinc(cutoff * time) * window
        band = np.arange(bands)
        carrier = np.outer(time, (2 * band + 1) * np.pi / (2 * bands))
        shift = (-1.0) ** band * np.pi / 4
        self._analysis = (prototype[:, None] * np.cos(carrier + shift))[:, None].astype(np.float32)

        # Polyphase synthesis: one short filter per output phase, so no zeros are filtered.
        self.reach = self.half // bands + 1
        synthesis = bands * prototype[:, None] * np.cos(carrier - shift)
        offsets = np.arange(-self.reach, self.reach + 1)[:, None] * bands - band
        taken = synthesis[np.clip(offsets + self.half, 0, settings.taps)]
        taken *= (np.abs(offsets) <= self.half)[..., None]
        self._synthesis = taken.transpose(0, 2, 1).astype(np.float32)

    def split(self, audio: tf.Tensor) -> tf.Tensor:
        """Map `[batch, samples]` to `[batch, samples / bands, bands]`."""
        padded = tf.pad(tf.expand_dims(audio, -1), [[0, 0], [self.half, self.half], [0, 0]])
        return convolve(padded, self._analysis, stride=self.bands)

    def join(self, subbands: tf.Tensor) -> tf.Tensor:
        """Map `[batch, steps, bands]` to `[batch, steps * bands]`."""
        phases = convolve(subbands, self._synthesis, same=True)
        return tf.reshape(phases, [tf.shape(subbands)[0], -1])


def _best_cutoff(bands: int, time: np.ndarray, window: np.ndarray) -> float:
    """Find the cutoff at which neighbouring bands cross at half power, and so sum to one."""
    cutoffs = np.linspace(0.5, 1.0, 2001)[:, None] / bands
    prototypes = cutoffs * np.sinc(cutoffs * time) * window
    crossing = prototypes @ np.cos(np.pi * time / (2 * bands))
    return float(cutoffs[np.argmin(np.abs(crossing**2 - 0.5)), 0])
