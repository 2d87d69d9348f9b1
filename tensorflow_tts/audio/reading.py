"""Audio files of any rate, depth and channel count, as mono float32."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from tensorflow_tts.audio.decoding import INT16_SCALE, AudioError, decode_audio


@dataclass(frozen=True)
class Recording:
    """A file's audio at its own sample rate.

    Attributes:
        samples: Finite float32 `[samples]` between -1 and 1.
        sample_rate: Samples per second.
        peak: The largest magnitude among the samples.
        rescaled: The file's samples lay outside -1 to 1, and were scaled down.
        one_channel: The channels cancelled each other, so the loudest was taken alone.
    """

    samples: np.ndarray
    sample_rate: int
    peak: float
    rescaled: bool
    one_channel: bool


def read_audio(path: Path, sample_rate: int, *, max_seconds: float = 3600) -> np.ndarray:
    """Read a file as mono float32 `[samples]` at `sample_rate`."""
    recording = read_recording(path, max_seconds=max_seconds)
    return resample(recording.samples, recording.sample_rate, sample_rate)


def read_recording(path: Path, *, max_seconds: float) -> Recording:
    """Read a file, whatever its name says of its format, or raise `AudioError`."""
    try:
        channels, rate = decode_audio(path, max_seconds)
    except FileNotFoundError:
        raise AudioError(f"{path} does not exist. Check the path.", "audio_missing") from None
    except OSError as error:
        raise AudioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if not len(channels):
        raise AudioError(f"{path} has a header and no samples. Copy it again.", "audio_empty")
    peak = _peak(channels)
    if not np.isfinite(peak):
        raise AudioError(
            f"{path} has NaN or infinite samples. Export it again.", "audio_not_finite"
        )
    rescaled = peak > 1
    if rescaled:
        # Far above 1, the samples are 16-bit integers that were stored as floats.
        channels /= INT16_SCALE if 64 < peak <= INT16_SCALE else peak
    samples, one_channel = _mix_down(channels)
    return Recording(samples, rate, _peak(samples), rescaled, one_channel)


def resampled_length(samples: int, rate: int, new_rate: int) -> int:
    """Return the length that `resample` gives."""
    return (2 * samples * new_rate + rate) // (2 * rate)


def resample(samples: np.ndarray, rate: int, new_rate: int) -> np.ndarray:
    """Change the rate of float32 `[samples]`, staying between -1 and 1 without clipping."""
    if rate == new_rate:
        return samples
    length = resampled_length(len(samples), rate, new_rate)
    result = soxr.resample(samples, rate, new_rate)[:length]
    result = np.pad(result, (0, length - len(result)))
    return result / np.float32(max(1.0, _peak(result)))


def _peak(samples: np.ndarray) -> float:
    return float(np.maximum(samples.max(initial=0), -samples.min(initial=0)))


def _mix_down(channels: np.ndarray) -> tuple[np.ndarray, bool]:
    """Average the channels that carry sound. Also say whether they cancelled."""
    if channels.shape[1] == 1:
        return channels[:, 0], False
    rows = np.ascontiguousarray(channels.T)
    power = np.einsum("ct,ct->c", rows, rows)
    live = power >= 0.01 * power.max()
    mixed = rows[live].mean(axis=0)
    # Unrelated channels would give the mean power over their number. Half of that is cancellation.
    if np.einsum("t,t->", mixed, mixed) < 0.5 * power[live].mean() / live.sum():
        return rows[power.argmax()], True
    return mixed, False
