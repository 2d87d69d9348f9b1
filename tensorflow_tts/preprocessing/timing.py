"""Durations from an external aligner, fitted to the frames of a trimmed clip."""

import math
from dataclasses import dataclass

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import frame_count
from tensorflow_tts.text.tokens import is_pause

# Aligners work in steps of 10 ms and may drop a last, partial window.
_GRID_SLACK_SECONDS = 0.05


class TimingError(Exception):
    """One clip's durations cannot be used. `reason` is the name under which it is skipped."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class TokenTimes:
    """Tokens, and the `[tokens + 1]` edges between them in seconds or else in frames."""

    file: str
    tokens: tuple[str, ...]
    edges: np.ndarray
    in_seconds: bool


def fit_timing(
    timing: TokenTimes, samples: int, bounds: tuple[int, int], features: Features
) -> tuple[tuple[int, int], np.ndarray]:
    """Trim durations together with the audio.

    Args:
        timing: Times in the whole recording. Frame counts may instead cover the trimmed one.
        samples: Length of the whole recording.
        bounds: The samples that trimming would keep.
        features: The definition of a frame.

    Returns:
        The bounds, widened so that no sound is cut, and `[tokens]` durations that sum to the
        number of frames within them.
    """
    start, stop = bounds
    if timing.in_seconds:
        _check_seconds(timing, samples / features.sample_rate)
        # A frame goes to the token that holds its centre, which `center` puts half a hop earlier.
        edges = timing.edges / features.frame_seconds + 0.5 * (features.padding == "center")
    else:
        whole, trimmed = frame_count(samples, features), frame_count(stop - start, features)
        count = _nearest_count(timing, whole, trimmed)
        edges = timing.edges * (count / timing.edges[-1])
        if count != whole:
            return bounds, _durations(edges, count)

    sounds = [index for index, token in enumerate(timing.tokens) if not is_pause(token)]
    first_frame = max(0, min(start // features.hop, math.floor(edges[sounds[0]])))
    start = first_frame * features.hop
    stop = min(samples, max(stop, math.ceil(edges[sounds[-1] + 1]) * features.hop))
    return (start, stop), _durations(edges - first_frame, frame_count(stop - start, features))


def _durations(edges: np.ndarray, frames: int) -> np.ndarray:
    # Rounding the edges, not the lengths, keeps errors from adding up.
    inner = np.floor(edges[1:-1] + 0.5).clip(0, frames)
    return np.diff(inner, prepend=0, append=frames).astype(np.int32)


def _check_seconds(timing: TokenTimes, seconds: float) -> None:
    if abs(timing.edges[-1] - seconds) > _GRID_SLACK_SECONDS:
        raise TimingError(
            "durations_length",
            f"{timing.file} covers {timing.edges[-1]:.2f} s, but the audio lasts {seconds:.2f} s. "
            "Align the audio as it is now.",
        )


def _nearest_count(timing: TokenTimes, whole: int, trimmed: int) -> int:
    total = timing.edges[-1]
    count = min(whole, trimmed, key=lambda frames: abs(frames - total))
    # Each duration was rounded on its own, so the sum errs by the square root of their number.
    if abs(count - total) > max(3, math.sqrt(len(timing.tokens))):
        after = f" ({trimmed} after trimming)" if trimmed != whole else ""
        raise TimingError(
            "durations_length",
            f"{timing.file} sums to {total:.0f} frames, but the audio has {whole}{after}. "
            "Align the audio as it is now, with the same hop and sample rate.",
        )
    return count
