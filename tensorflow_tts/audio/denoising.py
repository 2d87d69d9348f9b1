"""Removing steady noise and hum from a clip, by a Wiener filter."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tensorflow_tts.audio.levels import measure_acoustics
from tensorflow_tts.audio.spectra import transform

# Long enough to show the noise between the harmonics of a low voice.
_FRAME_SECONDS, _OVERLAP = 0.046, 4
# Noise is lowered until it lies this far below the speech, so a clean clip stays as it is.
_CLEAN_DB, _MOST_DB = 50, 25
# A bin's noise is a low percentile of its smoothed power, times what that falls short of the mean.
_NOISE_PERCENTILE, _NOISE_BIAS, _NOISE_SMOOTHING = 5, 2.1, (7, 3)
# Single cells of noise often stand out, and letting them through would leave a warble.
_SPEECH_SMOOTHING, _OVERSUBTRACTION = (3, 3), 2.5


@dataclass(frozen=True)
class DenoiseSettings:
    """Whether steady noise is removed from every clip.

    Attributes:
        enabled: By default `make-voice` does so, and `preprocess` does not.
    """

    enabled: bool | None = None


def denoise(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    """Lower the steady background of mono audio, which is estimated from its quietest moments."""
    reduction_db = min(_CLEAN_DB - measure_acoustics(audio, sample_rate).snr_db, _MOST_DB)
    if reduction_db <= 0:
        return audio
    hop = 32 * max(1, round(_FRAME_SECONDS * sample_rate / _OVERLAP / 32))
    size = _OVERLAP * hop
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    padded = np.pad(audio, (size, size + -len(audio) % hop), mode="reflect")
    spectra = transform(sliding_window_view(padded, size)[::hop], window)
    power = spectra.real**2 + spectra.imag**2 + np.float32(1e-20)

    # An editor's digital silence says nothing of the room.
    sounding = _smooth(power.sum(1, keepdims=True) < 1e-9, (3 * _OVERLAP + 1, 1)) == 0
    steady = _smooth(power, _NOISE_SMOOTHING)[sounding[:, 0] | ~sounding.any()]
    noise = _NOISE_BIAS * np.percentile(steady, _NOISE_PERCENTILE, axis=0)
    ratio = np.maximum(_smooth(power, _SPEECH_SMOOTHING) / noise - _OVERSUBTRACTION, 0)
    gains = np.maximum(ratio / (1 + ratio), 10 ** (-reduction_db / 20))

    frames = (np.fft.irfft(spectra * gains) * window).reshape(-1, _OVERLAP, hop)
    joined = sum(np.pad(frames[:, n], ((n, _OVERLAP - 1 - n), (0, 0))) for n in range(_OVERLAP))
    return (np.ravel(joined)[size : size + len(audio)] * hop / (window @ window)).astype(np.float32)


def _smooth(values: np.ndarray, widths: tuple[int, int]) -> np.ndarray:
    """Return the moving average over an odd number of frames and of bins."""
    for width in widths:
        padded = np.pad(values, ((width // 2, width // 2), (0, 0)), mode="edge").astype(np.float32)
        values = np.mean([padded[n : n + len(values)] for n in range(width)], axis=0).T
    return values
