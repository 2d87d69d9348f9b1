"""Pitch (F0) tracking and the voicing decision for each mel frame.

Each frame's autocorrelation is corrected for its window, as Boersma (1993) does, and pooled with
its neighbours'. The peaks are the candidates, and the Viterbi path through them and an unvoiced
state decides voicing and octave. The frame's own correlation then gives the exact value.
"""

import functools

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import frame_count, left_padding, transform

MIN_HZ, MAX_HZ = 50.0, 900.0

# The low harmonics carry the pitch, so the work is done at one low rate whatever the input's.
_RATE = 4000
_WINDOW = 201
_FFT_SIZE = 288
# Lags are finer than samples, as a child's period is only a few samples at this rate.
_LAG_RATE = 12000
_LAGS = int(_LAG_RATE / MIN_HZ) + 3
_ROLL_OFF_HZ = 600.0
_CANDIDATES = 6

_CONTEXT_SECONDS = 0.035
# A frame's weight in the pooled correlation rises to 1 as its best peak crosses this range.
_LEAST_SHARE, _CLEAR_RANGE = 0.15, (0.88, 1.0)
# A peak of the frame's own that is this high, and this near the path, replaces the pooled one.
_FIRM_HEIGHT, _NEAR_OCTAVES = 0.5, 0.22

# Scores are correlations, summed over frames of this length.
_SCORE_SECONDS = 0.01
_VOICED_ABOVE = 0.4
# Below this level, relative to the clip's loud frames, voicing needs ever more evidence.
_QUIET_DB, _QUIET_COST_PER_DB = -15.0, 0.015
# Every multiple of a period correlates as well as the period, so the shortest gets a bonus.
_BONUS_PER_OCTAVE = 0.03
# Pitch far from the clip's median is more often an octave error than real speech.
_USUAL_OCTAVES, _UNUSUAL_COST_PER_OCTAVE = 0.7, 0.4
_LEAP_COST_PER_OCTAVE = 1.5
_SWITCH_COST = 0.5

# The frame, Hz and height of correlation peaks, in the order of frames.
_Peaks = tuple[np.ndarray, np.ndarray, np.ndarray]


def track_pitch(audio: np.ndarray, features: Features) -> np.ndarray:
    """Return the pitch at the centre of each mel frame in Hz, 0 if unvoiced: float32 `[frames]`."""
    count = frame_count(len(audio), features)
    if count == 0:
        return np.zeros(0, np.float32)
    own, level = _autocorrelate(_low_rate_frames(audio, features, count))
    context = round(_CONTEXT_SECONDS / features.frame_seconds)
    firm_peaks = _peaks(own, _FIRM_HEIGHT)
    hz, strength = _candidates(_pool(own, firm_peaks, level, context))
    octaves = np.log2(hz)

    unvoiced = _VOICED_ABOVE + _QUIET_COST_PER_DB * np.maximum(_QUIET_DB - 10 * np.log10(level), 0)
    clear = strength[:, 0] > unvoiced + 0.25
    if clear.any():
        distance = np.abs(octaves - np.median(octaves[clear, 0]))
        strength -= _UNUSUAL_COST_PER_OCTAVE * np.maximum(distance - _USUAL_OCTAVES, 0)

    scores = np.column_stack([strength, unvoiced]) * (features.frame_seconds / _SCORE_SECONDS)
    path = _viterbi_path(scores, octaves)
    pitch = _refine(hz[np.arange(count), path % _CANDIDATES], firm_peaks)
    return np.where(path < _CANDIDATES, pitch, 0).astype(np.float32)


def _low_rate_frames(audio: np.ndarray, features: Features, count: int) -> np.ndarray:
    """Return `[count, _WINDOW]` samples around the centres of the mel frames."""
    # Removing the DC offset avoids a step where the audio meets the zero padding.
    centred = (audio - audio.mean()).astype(np.float32, copy=False)
    low = soxr.resample(centred, features.sample_rate, _RATE, quality="LQ")
    centres = np.arange(count) * features.hop + features.fft_size / 2 - left_padding(features)
    starts = np.rint(centres * _RATE / features.sample_rate).astype(int)
    return sliding_window_view(np.pad(low, (_WINDOW // 2, _WINDOW)), _WINDOW)[starts]


@functools.cache
def _analysis() -> tuple[np.ndarray, np.ndarray]:
    """Return the window, and the `[bins, lags]` matrix from power to corrected correlation."""
    window = np.pad(np.hanning(_WINDOW + 2)[1:-1], (0, _FFT_SIZE - _WINDOW))
    hz = np.fft.rfftfreq(_FFT_SIZE, 1 / _RATE)[:, None]
    cosines = np.cos(2 * np.pi * hz * np.arange(_LAGS) / _LAG_RATE)
    cosines[[0, -1]] /= 2
    taper = np.abs(np.fft.rfft(window)) ** 2 @ cosines
    # Rumble correlates at every short lag, and a strong formant at its own period.
    weight = (1 - np.exp(-((hz / MIN_HZ) ** 4))) / (1 + (hz / _ROLL_OFF_HZ) ** 2)
    return window.astype(np.float32), (cosines * weight * taper[0] / taper).astype(np.float32)


def _autocorrelate(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return normalised correlations `[frames, lags]`, and power relative to the loud frames."""
    window, to_lags = _analysis()
    padded = np.zeros((len(frames), _FFT_SIZE), np.float32)
    padded[:, :_WINDOW] = frames - frames.mean(axis=1, keepdims=True)
    spectra = transform(padded, window)
    products = (spectra.real**2 + spectra.imag**2) @ to_lags
    power = products[:, 0] + 1e-20
    return products / power[:, None], power / np.sort(power)[int(0.98 * len(power))]


def _pool(own: np.ndarray, peaks: _Peaks, level: np.ndarray, context: int) -> np.ndarray:
    """Mix each frame's correlation with that of `context` frames on each side.

    A chance peak, as in a room's echo, does not last and is averaged away. A fast glide
    would be too, so a loud and clearly periodic frame is not mixed with its neighbours.
    """
    weighted = np.pad(own * level[:, None], ((context, context), (0, 0)))
    pooled = weighted[: len(own)].copy()
    for shift in range(1, 2 * context + 1):
        pooled += weighted[shift : shift + len(own)]
    frame, _, height = peaks
    clarity = np.zeros_like(level)
    np.maximum.at(clarity, frame, height * (level[frame] > 10 ** (_QUIET_DB / 10)))
    share = np.interp(clarity, _CLEAR_RANGE, (_LEAST_SHARE, 1)).astype(np.float32)
    pooled *= ((1 - share) / (pooled[:, 0] + 1e-20))[:, None]
    pooled += np.multiply(own, share[:, None], out=weighted[: len(own)])
    return pooled


def _peaks(correlation: np.ndarray, above: float) -> _Peaks:
    flat = correlation.ravel()
    left, middle, right = flat[:-2], flat[1:-1], flat[2:]
    found = np.flatnonzero((middle > left) & (middle >= right) & (middle > above)) + 1
    frame, lag = np.divmod(found, _LAGS)
    inside = (lag >= _LAG_RATE // MAX_HZ) & (lag < _LAGS - 1)
    found, frame, lag = found[inside], frame[inside], lag[inside]
    before, at, after = flat[found - 1], flat[found], flat[found + 1]
    shift = 0.5 * (after - before) / ((at - before) + (at - after))
    return frame, _LAG_RATE / (lag + shift), at + 0.25 * (after - before) * shift


def _candidates(correlation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Hz and strength of the best peaks, `[frames, _CANDIDATES]`, best first."""
    frame, peak_hz, height = _peaks(correlation, 0.05)
    # A height above 1 comes from the window's correction when the level changes fast.
    height = np.minimum(height, 1 / height) + _BONUS_PER_OCTAVE * np.log2(peak_hz / 200)
    order = np.argsort(4.0 * frame - height)  # By frame, then by falling height.
    rank = np.arange(len(frame)) - np.searchsorted(frame, frame)
    kept = rank < _CANDIDATES
    hz = np.full((len(correlation), _CANDIDATES), MIN_HZ)
    strength = np.full(hz.shape, -np.inf)
    hz[frame[kept], rank[kept]] = peak_hz[order[kept]]
    strength[frame[kept], rank[kept]] = height[order[kept]]
    return hz, strength


def _refine(hz: np.ndarray, peaks: _Peaks) -> np.ndarray:
    """Move each pitch to the frame's own highest peak near it, where there is a firm one."""
    frame, peak_hz, height = peaks
    near = np.flatnonzero(np.abs(np.log2(peak_hz / hz[frame])) < _NEAR_OCTAVES)
    near = near[np.argsort(-height[near], kind="stable")]
    frames, best = np.unique(frame[near], return_index=True)
    refined = hz.copy()
    refined[frames] = peak_hz[near[best]]
    return refined


def _viterbi_path(scores: np.ndarray, octaves: np.ndarray) -> np.ndarray:
    """Return each frame's state on the Viterbi path. The last column of `scores` is unvoiced."""
    scores, octaves = (np.ascontiguousarray(values.T, np.float32) for values in (scores, octaves))
    states, count = scores.shape
    # gains[i, j, t]: from state i in frame t to state j in the next.
    gains = np.full((states, states, count - 1), -_SWITCH_COST, np.float32)
    gains[-1, -1] = 0
    gains[:-1, :-1] = -_LEAP_COST_PER_OCTAVE * np.abs(octaves[:, None, :-1] - octaves[:, 1:])
    gains += scores[:, 1:]
    totals = _viterbi_scores(scores[:, :1], gains)
    path = [int(totals[:, -1].argmax())]
    for sources in reversed((totals[:, None, :-1] + gains).argmax(axis=0).T.tolist()):
        path.append(sources[path[-1]])
    return np.array(path[::-1])


def _viterbi_scores(first: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Return `[states, steps + 1]`, the best score with which each state of each frame is reached.

    Steps are joined in pairs, recursively, which takes far fewer array operations than one a frame.
    """
    steps = gains.shape[-1]
    if steps == 0:
        return first
    even, odd = (np.ascontiguousarray(gains[..., start::2]) for start in (0, 1))
    pairs = (even[:, :, None, : steps // 2] + odd).max(axis=1)
    totals = np.empty((len(first), steps + 1), np.float32)
    totals[:, ::2] = _viterbi_scores(first, pairs)
    totals[:, 1::2] = (totals[:, None, :steps:2] + even).max(axis=0)
    return totals
