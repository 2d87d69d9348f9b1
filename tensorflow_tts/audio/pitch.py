"""Pitch and voicing for each mel frame.

Peaks of each frame's autocorrelation, corrected for the window as Boersma (1993) does, are the
candidates. The best path through them and an unvoiced state is the track.
"""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import frame_count, left_padding

MIN_HZ, MAX_HZ = 50.0, 900.0

# The low harmonics carry the pitch, so the work is done at one low rate whatever the input's.
_RATE = 4000
_WINDOW = 201
_FFT_SIZE = 288
# Lags are interpolated, as a child's period is only a few samples at this rate.
_OVERSAMPLING = 3
_LAG_RATE = _RATE * _OVERSAMPLING
_ROLL_OFF_HZ = 600.0
_CANDIDATES = 6

# Scores are correlations, summed over frames of this length.
_SCORE_SECONDS = 0.01
_VOICED_ABOVE = 0.45
# Below this level, relative to the clip's loud frames, voicing needs ever more evidence.
_QUIET_DB, _QUIET_COST_PER_DB = -30.0, 0.03
# Every multiple of a period correlates as well as the period, so the shortest gets a bonus.
_BONUS_PER_OCTAVE = 0.03
_USUAL_OCTAVES, _UNUSUAL_COST_PER_OCTAVE = 0.7, 0.4
_LEAP_COST_PER_OCTAVE = 1.2
_SWITCH_COST = 0.4


def track_pitch(audio: np.ndarray, features: Features) -> np.ndarray:
    """Return the pitch at the centre of each mel frame in Hz, 0 if unvoiced: float32 `[frames]`."""
    count = frame_count(len(audio), features)
    if count == 0:
        return np.zeros(0, np.float32)
    correlation, power = _autocorrelate(_low_rate_frames(audio, features, count))
    hz, strength = _candidates(correlation)
    octaves = np.log2(hz)

    level_db = 10 * np.log10(power / np.quantile(power, 0.98))
    unvoiced = _VOICED_ABOVE + _QUIET_COST_PER_DB * np.maximum(_QUIET_DB - level_db, 0)
    clear = strength[:, 0] > unvoiced + 0.25
    if clear.any():
        distance = np.abs(octaves - np.median(octaves[clear, 0]))
        strength -= _UNUSUAL_COST_PER_OCTAVE * np.maximum(distance - _USUAL_OCTAVES, 0)

    scores = np.column_stack([strength, unvoiced]) * (features.frame_seconds / _SCORE_SECONDS)
    path = _best_path(scores, octaves)
    return np.pad(hz, ((0, 0), (0, 1)))[np.arange(count), path].astype(np.float32)


def _low_rate_frames(audio: np.ndarray, features: Features, count: int) -> np.ndarray:
    """Return `[count, _WINDOW]` samples around the centres of the mel frames."""
    # Without its offset, the audio meets the zeros around it with no step.
    centred = (audio - audio.mean()).astype(np.float32, copy=False)
    low = soxr.resample(centred, features.sample_rate, _RATE, quality="LQ")
    centres = np.arange(count) * features.hop + features.fft_size / 2 - left_padding(features)
    starts = np.rint(centres * _RATE / features.sample_rate).astype(int)
    return sliding_window_view(np.pad(low, (_WINDOW // 2, _WINDOW)), _WINDOW)[starts]


def _autocorrelate(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return normalised correlations `[frames, lags]` and each frame's power."""
    window = np.hanning(_WINDOW + 2)[1:-1]
    lags = int(_LAG_RATE / MIN_HZ) + 3
    hz = np.fft.rfftfreq(_FFT_SIZE, 1 / _RATE)
    # Rumble correlates at every short lag, and a strong formant at its own period.
    weight = (1 - np.exp(-((hz / MIN_HZ) ** 4))) / (1 + (hz / _ROLL_OFF_HZ) ** 2)

    def correlate(signals: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
        spectra = np.fft.rfft(signals, _FFT_SIZE)
        power = (spectra.real**2 + spectra.imag**2) * weight
        return np.fft.irfft(power, _FFT_SIZE * _OVERSAMPLING)[..., :lags]

    products = correlate((frames - frames.mean(axis=1, keepdims=True)) * window, weight)
    taper = correlate(window, 1.0)
    power = products[:, 0] + 1e-20
    return products / power[:, None] * (taper[0] / taper), power


def _candidates(correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Hz and strength of the best peaks, `[frames, _CANDIDATES]`, best first."""
    first = int(_LAG_RATE / MAX_HZ)
    middle = correlation[:, first:-1]
    peaks = (middle > correlation[:, first - 1 : -2]) & (middle >= correlation[:, first + 1 :])
    frame, lag = np.nonzero(peaks & (middle > 0))
    lag = lag + first
    before, at, after = (correlation[frame, lag + step] for step in (-1, 0, 1))
    shift = 0.5 * (after - before) / ((at - before) + (at - after))
    peak_hz = _LAG_RATE / (lag + shift)
    height = at + 0.25 * (after - before) * shift
    # A height above 1 comes from the window's correction when the level changes fast.
    height = np.minimum(height, 1 / height) + _BONUS_PER_OCTAVE * np.log2(peak_hz / 200)

    order = np.lexsort((-height, frame))
    rank = np.arange(len(frame)) - np.searchsorted(frame, frame)
    kept = rank < _CANDIDATES
    hz = np.full((len(correlation), _CANDIDATES), MIN_HZ)
    strength = np.full(hz.shape, -np.inf)
    hz[frame[kept], rank[kept]] = peak_hz[order[kept]]
    strength[frame[kept], rank[kept]] = height[order[kept]]
    return hz, strength


def _best_path(scores: np.ndarray, octaves: np.ndarray) -> np.ndarray:
    """Return each frame's state on the Viterbi path. The last column of `scores` is unvoiced."""
    count, states = scores.shape
    # gains[t, j, i]: from state i in frame t to state j in the next.
    gains = np.full((count - 1, states, states), -_SWITCH_COST)
    gains[:, -1, -1] = 0
    gains[:, :-1, :-1] = -_LEAP_COST_PER_OCTAVE * np.abs(octaves[1:, :, None] - octaves[:-1, None])
    gains += scores[1:, :, None]
    total = scores[0]
    for step in gains:
        step += total
        total = np.maximum.reduce(step, axis=1)
    path = [int(total.argmax())]
    for sources in reversed(gains.argmax(axis=2).tolist()):
        path.append(sources[path[-1]])
    return np.array(path[::-1])
