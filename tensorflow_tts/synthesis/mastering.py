"""Peak limiting and edge fades, which keep any voice from clipping and from clicking at joins."""

from collections.abc import Iterable, Iterator

import numpy as np

from tensorflow_tts.audio.loudness import loudness

# -3 dBFS, which leaves room for the overshoot of MP3, Vorbis and resampling.
CEILING = 10 ** (-3 / 20)
FADE_SECONDS = 0.005
# The gain falls and recovers over the ramp. It holds for longer than a low voice's pitch period,
# because a gain that follows each period is heard as distortion.
_RAMP_SECONDS, _HOLD_SECONDS = 0.01, 0.02
# Gains are summed as integers, so that rounding does not depend on where a chunk begins.
_UNITY = 2**30
_LOUD_NOISE = 0.03
_LOUDNESS_ROUNDS, _LOUDNESS_TOLERANCE = 6, 0.05
# More gain than this, to make up for the limiter, would only flatten the speech.
_MAX_EXTRA_DECIBELS = 12


def master(chunks: Iterable[np.ndarray], length: int, sample_rate: int) -> Iterator[np.ndarray]:
    """Yield an utterance's audio with faded edges, and with no sample above `CEILING`.

    The result is the same however the audio is cut into chunks. To look ahead, the last 15 ms of
    each chunk are held back until the next one.

    Args:
        chunks: The utterance's samples, in order.
        length: Their total number, which identifies the last chunk.
        sample_rate: Their sample rate.
    """
    fade, ramp, hold = (
        max(2, round(seconds * sample_rate))
        for seconds in (FADE_SECONDS, _RAMP_SECONDS, _HOLD_SECONDS)
    )
    audio, done = np.zeros(0, np.float32), 0
    for chunk in chunks:
        audio = np.concatenate([audio, chunk], dtype=np.float32)
        is_last = len(audio) >= length
        ready = len(audio) if is_last else len(audio) - ramp - fade
        if ready <= done:
            continue
        if not done:
            _fade_in(audio[:fade])
        if is_last:
            _fade_in(audio[::-1][:fade])
        start = max(0, done - ramp - hold)
        yield _limit(audio[start:], ramp, hold)[done - start : ready - start]
        done = ready


def gain_for_loudness(
    audio: np.ndarray, pause: int, sample_rate: int, target: float
) -> tuple[float, float]:
    """Return the gain that gives a mastered utterance a loudness, and the LU that it falls short.

    The limiter takes back a part of any gain, so this is found by the secant method. The `pause`,
    in samples, is measured with the utterance, as a meter of the whole text would do.
    """

    def shortfall(decibels: float) -> float:
        heard = next(master([10 ** (decibels / 20) * audio], len(audio), sample_rate))
        return target - loudness(np.pad(heard, (pause, 0)), sample_rate)

    decibels, slope, error = 0.0, 1.0, shortfall(0.0)
    if np.isinf(error):
        return 1.0, 0.0
    highest = error + _MAX_EXTRA_DECIBELS
    for _ in range(_LOUDNESS_ROUNDS):
        step = min(error / slope, highest - decibels)
        if abs(step) < _LOUDNESS_TOLERANCE:
            break
        before, decibels = error, decibels + step
        error = shortfall(decibels)
        slope = min(max((before - error) / step, 0.1), 1.0)
    return 10 ** (decibels / 20), error


def _fade_in(edge: np.ndarray) -> None:
    """Fade samples in place, unless they are loud hiss, in which a step cannot be heard."""
    level = np.sqrt(np.mean(edge**2))
    is_hiss = np.sum(np.diff(edge) ** 2) > np.sum(edge**2)
    if not (is_hiss and level > _LOUD_NOISE):
        edge *= np.sin(np.pi / 2 * (np.arange(len(edge)) + 0.5) / len(edge)) ** 2


def _limit(audio: np.ndarray, ramp: int, hold: int) -> np.ndarray:
    """Return the audio with a smooth dip in gain around each peak above the ceiling."""
    magnitudes = np.abs(audio, dtype=np.float64)
    if magnitudes.max() <= CEILING:
        return audio.copy()
    allowed = (_UNITY * (CEILING / np.maximum(magnitudes, CEILING))).astype(np.int64)
    padded = np.pad(allowed, (ramp + hold - 1, ramp - 1), constant_values=_UNITY)
    # Each minimum in a sample's average covers that sample, so the average is low enough too.
    sums = np.cumsum(np.pad(_running_minimum(padded, ramp + hold), (1, 0)))
    gain = (sums[ramp:] - sums[:-ramp]) / (ramp * _UNITY)
    return (audio * gain).astype(np.float32)


def _running_minimum(values: np.ndarray, width: int) -> np.ndarray:
    """Return the minimum of each window, by doubling the windows until they are wide enough."""
    covered = 1
    while covered < width:
        step = min(covered, width - covered)
        values = np.minimum(values[:-step], values[step:])
        covered += step
    return values
