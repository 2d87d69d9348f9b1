"""The STFT, mel spectrograms and energy, as `Features` defines them."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import SettingsError

# Slaney's scale is linear up to 1 kHz, which is mel 15, and logarithmic above.
_KNEE_HZ, _KNEE_MEL = 1000.0, 15.0
_MELS_PER_LOG = 27 / np.log(6.4)

# Frames transformed at a time: few enough to stay in the processor's cache.
_BLOCK = 64


def _band_edges(features: Features) -> np.ndarray:
    low, high = (
        _KNEE_MEL * min(hz / _KNEE_HZ, 1) + _MELS_PER_LOG * np.log(max(hz / _KNEE_HZ, 1))
        for hz in (features.fmin, features.fmax)
    )
    mels = np.linspace(low, high, features.bands + 2)
    above_knee = np.exp((mels - _KNEE_MEL) / _MELS_PER_LOG)
    return _KNEE_HZ * np.where(mels < _KNEE_MEL, mels / _KNEE_MEL, above_knee)


def mel_frequencies(features: Features) -> np.ndarray:
    """Return the centre of each band in Hz, float32 `[bands]`."""
    return _band_edges(features)[1:-1].astype(np.float32)


@functools.lru_cache(maxsize=8)
def mel_filters(features: Features) -> np.ndarray:
    """Return triangular filters of unit area, read-only float32 `[bands, bins]`.

    Raises:
        SettingsError: A band is so narrow that it falls between two frequency bins.
    """
    hz = np.fft.rfftfreq(features.fft_size, 1 / features.sample_rate)
    # Bands overlap by half, so a bin can fill two of them at most.
    if features.bands <= 2 * len(hz):
        edges = _band_edges(features)[:, None]
        low, centre, high = edges[:-2], edges[1:-1], edges[2:]
        triangles = np.minimum((hz - low) / (centre - low), (high - hz) / (high - centre))
        if (triangles.max(axis=1) > 1e-6).all():
            filters = (triangles.clip(min=0) * 2 / (high - low)).astype(np.float32)
            filters.flags.writeable = False
            return filters
    raise SettingsError(
        f"Some of the {features.bands} mel bands from {features.fmin:g} to {features.fmax:g} Hz "
        f"would be empty: they are narrower than the {features.sample_rate / features.fft_size:.1f}"
        " Hz between frequency bins. Lower features.bands or raise features.fft_size."
    )


def analysis_window(features: Features) -> np.ndarray:
    """Return the periodic Hann window, centred in float32 `[fft_size]`."""
    hann = np.hanning(features.window + 1)[:-1].astype(np.float32)
    spare = features.fft_size - features.window
    return np.pad(hann, (spare // 2, spare - spare // 2))


def transform(frames: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Return the complex64 spectra `[frames, bins]` of `[frames, fft_size]` samples."""
    # NumPy 2 transforms float32 several times faster when it is asked to scale the result.
    spectra = np.fft.rfft(frames * (window * len(window)), norm="forward")
    return spectra.astype(np.complex64, copy=False)


def left_padding(features: Features) -> int:
    """Return how many samples before the audio the first frame starts."""
    overhang = features.fft_size - (features.hop if features.padding == "same" else 0)
    return overhang // 2


def frame_count(samples: int, features: Features) -> int:
    """Return the number of frames in audio of this length."""
    return samples // features.hop + (features.padding == "center" and samples > 0)


def magnitudes(audio: np.ndarray, features: Features) -> np.ndarray:
    """Return the short-time Fourier magnitudes of mono audio, float32 `[frames, bins]`."""
    count, size = frame_count(len(audio), features), features.fft_size
    result = np.empty((count, size // 2 + 1), np.float32)
    if count == 0:
        return result
    left = left_padding(features)
    padded = np.pad(audio, (left, size - left), mode="reflect")
    frames = sliding_window_view(padded, size)[:: features.hop][:count]
    window = analysis_window(features)
    # HiFi-GAN adds 1e-9 to the power, which shows near its floor of 1e-5. Scaled with the floor,
    # the term vanishes for definitions that have a far lower one and add nothing.
    least_power = 10 * features.floor**2
    for start in range(0, count, _BLOCK):
        spectra = transform(frames[start : start + _BLOCK], window)
        result[start : start + _BLOCK] = spectra.real**2 + spectra.imag**2 + least_power
    return np.sqrt(result, out=result)


def to_log_mel(spectra: np.ndarray, features: Features) -> np.ndarray:
    """Turn `[frames, bins]` magnitudes into float32 `[frames, bands]`, in the features' base."""
    mel = np.maximum(spectra @ mel_filters(features).T, features.floor)
    return np.log(mel) / np.float32(features.to_natural_log)


def to_energy(spectra: np.ndarray) -> np.ndarray:
    """Return the L2 norm of each frame of `[frames, bins]` magnitudes."""
    return np.sqrt(np.einsum("tb,tb->t", spectra, spectra))


def log_mel(audio: np.ndarray, features: Features) -> np.ndarray:
    """Return the log-mel frames of mono audio, float32 `[frames, bands]`."""
    return to_log_mel(magnitudes(audio, features), features)
