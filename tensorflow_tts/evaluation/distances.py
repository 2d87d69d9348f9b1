"""Mel-cepstral distortion (MCD), pitch error and duration error against a recording."""

import math
from dataclasses import dataclass

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds

# Cepstral coefficients 1 to 13 are compared. Coefficient 0 is the loudness, and is left out.
_CEPSTRA = 13
# Detail this far below a clip's loudest band comes from the room or the equipment, not the voice.
_RANGE_DB = 70.0


@dataclass(frozen=True)
class Distances:
    """The differences, after dynamic time warping (DTW).

    Attributes:
        distortion: Mel-cepstral distortion in dB.
        pitch_error: The mean difference in cents where both are voiced; None if no frame is.
        duration_error: The difference in length, as a share of the recording's.
    """

    distortion: float
    pitch_error: float | None
    duration_error: float


def compare(synthetic: np.ndarray, real: np.ndarray, features: Features) -> Distances:
    """Compare two waveforms at the features' rate, without the silence at their ends."""
    synthetic, real = (_trim(audio, features) for audio in (synthetic, real))
    ours, theirs = (_cepstra(audio, features) for audio in (synthetic, real))
    squares = (ours**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * ours @ theirs.T
    costs = 10 / math.log(10) * np.sqrt(2 * np.maximum(squares, 0))
    rows, columns = warping_path(costs)
    first, second = track_pitch(synthetic, features)[rows], track_pitch(real, features)[columns]
    voiced = (first > 0) & (second > 0)
    cents = 1200 * np.abs(np.log2(first[voiced] / second[voiced]))
    return Distances(
        float(costs[rows, columns].mean()),
        float(cents.mean()) if voiced.any() else None,
        abs(len(synthetic) / len(real) - 1),
    )


def warping_path(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of the DTW path, the cheapest from corner to corner."""
    totals = np.full((len(costs) + 1, costs.shape[1] + 1), np.inf)
    totals[0, 0] = 0
    for row, own in enumerate(costs, 1):
        # Running sums turn the steps along a row into one running minimum.
        entered, sums = np.minimum(totals[row - 1, 1:], totals[row - 1, :-1]) + own, own.cumsum()
        totals[row, 1:] = sums + np.minimum.accumulate(entered - sums)
    path = [costs.shape]
    while path[-1] != (1, 1):
        row, column = path[-1]
        path.append(
            min((row - 1, column - 1), (row - 1, column), (row, column - 1), key=totals.item)
        )
    rows, columns = np.array(path[::-1]).T - 1
    return rows, columns


def _trim(audio: np.ndarray, features: Features) -> np.ndarray:
    audio = audio[slice(*speech_bounds(audio, features.sample_rate, TrimSettings()))]
    return np.pad(audio, (0, max(features.fft_size - len(audio), 0)))


def _cepstra(audio: np.ndarray, features: Features) -> np.ndarray:
    mel = log_mel(audio, features).astype(np.float64) * features.to_natural_log
    mel = np.maximum(mel, mel.max() - _RANGE_DB / 20 * math.log(10))
    bands = features.bands
    orders = np.arange(1, min(_CEPSTRA, bands - 1) + 1)
    return mel @ np.cos(np.pi * np.outer(np.arange(bands) + 0.5, orders) / bands) * (2 / bands)
