"""How loud speech is, how far it stands above its background, and how high it reaches."""

from dataclasses import dataclass

import numpy as np

from tensorflow_tts.audio.spectra import transform
from tensorflow_tts.core.settings import require

_FRAME_SECONDS = 0.032
# A frame this far below the loud ones is a pause, and does not count toward the speech level.
_ACTIVE_RANGE_DB = 25
# Below the rounding noise of 16 bits. Such frames are padding, and say nothing of the room.
_DIGITAL_SILENCE = 1e-11
# Vowels leave the high bands empty and fricatives the low ones, so each band shows its floor even
# in a clip with no pause. The first band holds mains hum, and little of a voice.
_BAND_EDGES_HZ = (20, 140, 300, 600, 1200, 3000)
_FLOOR_PERCENTILE = 2
# The spectrum ends where it stays this far below its mean over the range of the first formants.
_FORMANTS_HZ, _EMPTY_DB, _SMOOTHING_BINS = (200, 3000), 50, 5
_MAX_PEAK = 0.99


@dataclass(frozen=True)
class LoudnessSettings:
    """Whether every clip is brought to one loudness.

    Attributes:
        enabled: By default `make-voice` does so, and `preprocess` does not.
        level_db: The active speech level, relative to full scale. Peaks lie about 20 dB above it.
    """

    enabled: bool | None = None
    level_db: float = -23.0

    def __post_init__(self) -> None:
        require(
            -60 <= self.level_db <= 0, f"level_db must be between -60 and 0, not {self.level_db:g}."
        )


@dataclass(frozen=True)
class Acoustics:
    """What a clip sounds like.

    Attributes:
        level_db: The RMS level of the speech without its pauses, relative to full scale.
        snr_db: The signal-to-noise ratio: how far that lies above the steady background.
        bandwidth_hz: The highest frequency that carries sound.
    """

    level_db: float
    snr_db: float
    bandwidth_hz: float


def speech_level_db(audio: np.ndarray, sample_rate: int) -> float:
    """Return the active speech level of mono audio, in dB relative to full scale."""
    # Variance, unlike mean square, ignores a DC offset.
    power = _frames(audio, sample_rate).var(axis=1)
    loud = np.percentile(power, 95)
    return _decibels(power[power >= loud * 10 ** (-_ACTIVE_RANGE_DB / 10)].mean())


def set_speech_level(audio: np.ndarray, sample_rate: int, level_db: float) -> np.ndarray:
    """Scale audio to an active speech level, or as near to it as it goes without clipping."""
    gain = 10 ** ((level_db - speech_level_db(audio, sample_rate)) / 20)
    peak = max(float(np.abs(audio).max()), _DIGITAL_SILENCE)
    return audio * np.float32(min(gain, _MAX_PEAK / peak))


def measure_acoustics(audio: np.ndarray, sample_rate: int) -> Acoustics:
    """Measure a clip. The noise is estimated by minimum statistics, band by band."""
    frames = _frames(audio, sample_rate)
    # A frame beside the padding holds some of it too.
    padding = np.pad(frames.var(axis=1) <= _DIGITAL_SILENCE, 1)
    if (sounding := ~(padding[:-2] | padding[1:-1] | padding[2:])).any():
        frames = frames[sounding]
    size = frames.shape[1]
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    spectra = transform(frames - frames.mean(axis=1, keepdims=True), window)
    # Scaled so that a frame's bins add up to its variance.
    power = (spectra.real**2 + spectra.imag**2) * np.float32(2 / (size * (window @ window)))
    hz = np.fft.rfftfreq(size, 1 / sample_rate)
    starts = np.searchsorted(hz, [edge for edge in _BAND_EDGES_HZ if edge < hz[-1]])
    noise = np.percentile(np.add.reduceat(power, starts, axis=1), _FLOOR_PERCENTILE, axis=0).sum()
    level = speech_level_db(audio, sample_rate)
    return Acoustics(level, level - _decibels(noise), _bandwidth(power.mean(axis=0), hz))


def _bandwidth(spectrum: np.ndarray, hz: np.ndarray) -> float:
    low, high = _FORMANTS_HZ
    least = spectrum[(low <= hz) & (hz <= high)].mean() * 10 ** (-_EMPTY_DB / 10)
    # A run of bins must be filled, so that a lone whistle above the speech does not count.
    filled = np.convolve(spectrum >= least, np.ones(_SMOOTHING_BINS))[: len(hz)] >= _SMOOTHING_BINS
    return float(hz[filled].max(initial=0))


def _frames(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    """Cut audio into `[frames, size]` with no overlap. The size is one that transforms quickly."""
    size = 64 * max(1, round(_FRAME_SECONDS * sample_rate / 64))
    audio = np.pad(audio, (0, max(0, size - len(audio))))
    return audio[: len(audio) // size * size].reshape(-1, size)


def _decibels(power: float) -> float:
    return 10 * float(np.log10(max(power, _DIGITAL_SILENCE)))
