"""Griffin-Lim phase reconstruction: audio from mel frames without a trained vocoder.

This is fast Griffin-Lim, which alternates between making the STFT consistent and giving it the
target magnitudes. A mel frame fixes only the sum in each band, so the later iterations scale whole
bands and leave the detail inside them free.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import analysis_window, left_padding, mel_filters, transform

_INVERSION_ITERATIONS = 20
_FIXED_ITERATIONS = 4
_BAND_ITERATIONS = 28
_MOMENTUM = 0.8
_TINY = 1e-12
# Far outside real speech. An untrained model's output must not overflow float32.
_LOG_RANGE = (-25.0, 10.0)


class _STFT:
    """The short-time Fourier transform of a fixed number of frames, and its inverse."""

    def __init__(self, features: Features, frames: int) -> None:
        self.size, self.hop, self.frames = features.fft_size, features.hop, frames
        self.window = analysis_window(features)
        weight = self._overlap_add(np.broadcast_to(self.window**2, (frames, self.size)))
        self.gain = 1 / np.maximum(weight, 0.01)

    def _overlap_add(self, segments: np.ndarray) -> np.ndarray:
        starts = range(0, self.size, self.hop)
        total = np.zeros((self.frames + len(starts), self.hop), np.float32)
        for shift, start in enumerate(starts):
            part = segments[:, start : start + self.hop]
            total[shift : shift + self.frames, : part.shape[1]] += part
        return total.ravel()

    def to_audio(self, spectra: np.ndarray) -> np.ndarray:
        segments = np.fft.irfft(spectra, self.size)
        segments *= self.window
        return self._overlap_add(segments) * self.gain

    def to_spectra(self, audio: np.ndarray) -> np.ndarray:
        segments = sliding_window_view(audio, self.size)[:: self.hop][: self.frames]
        return transform(segments, self.window)


class _Bands:
    """The target mel magnitudes, and the gains that move a spectrum towards them."""

    def __init__(self, mel: np.ndarray, features: Features) -> None:
        self.target = _magnitudes(mel)
        self.filters = mel_filters(features)
        self.shares = self.filters / np.maximum(self.filters.sum(axis=0), _TINY)

    def gains(self, magnitudes: np.ndarray) -> np.ndarray:
        return (self.target / (magnitudes @ self.filters.T + _TINY)) @ self.shares

    def invert(self) -> np.ndarray:
        """Return smooth `[frames, bins]` magnitudes. The updates keep them non-negative."""
        magnitudes = (self.target / self.filters.sum(axis=1)) @ self.shares
        for _ in range(_INVERSION_ITERATIONS):
            magnitudes *= self.gains(magnitudes)
        return magnitudes


def _magnitudes(logs: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(np.nan_to_num(logs, nan=-np.inf), *_LOG_RANGE), dtype=np.float32)


def griffin_lim(
    mel: np.ndarray, features: Features, *, linear: np.ndarray | None = None, seed: int = 0
) -> np.ndarray:
    """Return audio whose mel frames are close to the given ones.

    Args:
        mel: `[frames, bands]`, natural logarithms whatever the features' base, not normalised.
        features: The definition that the frames follow.
        linear: `[frames, bins]` natural logarithms of magnitudes, to follow in place of the mel.
        seed: Chooses the first phases. The same seed gives the same audio.

    Returns:
        Float32 `[frames * hop]`, not limited to [-1, 1].
    """
    frames = len(mel)
    if frames == 0:
        return np.zeros(0, np.float32)
    stft, bands = _STFT(features, frames), _Bands(mel, features)
    smooth = bands.invert() if linear is None else _magnitudes(linear)
    phases = 2 * np.pi * np.random.default_rng(seed).random(smooth.shape, np.float32)
    spectra = previous = smooth * np.exp(1j * phases)
    for step in range(_FIXED_ITERATIONS + _BAND_ITERATIONS):
        consistent = stft.to_spectra(stft.to_audio(spectra))
        spectra = consistent + _MOMENTUM * (consistent - previous) if step else consistent.copy()
        previous = consistent
        found = np.abs(spectra)
        fixed = step < _FIXED_ITERATIONS or linear is not None
        spectra *= smooth / (found + _TINY) if fixed else bands.gains(found)
    start = left_padding(features)
    return stft.to_audio(spectra)[start : start + frames * features.hop]
