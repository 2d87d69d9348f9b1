"""Audio files of any rate, depth and channel count, as mono float32."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from tensorflow_tts.audio.decoding import INT16_SCALE, AudioError, Blocks, decode_blocks
from tensorflow_tts.audio.encoding import to_pcm16
from tensorflow_tts.audio.resampling import resample

_BLOCK_SIZE = 2**18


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
    blocks, rates = zip(*_blocks(path, max_seconds), strict=True)
    channels = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    divisor = _divisor(path, _peak(channels))
    if divisor != 1:
        channels /= divisor
    samples, one_channel = channels[:, 0], False
    if channels.shape[1] > 1:
        chosen, one_channel = _choose_channels(_products(channels))
        samples = np.ascontiguousarray(channels.T)[chosen].mean(axis=0)
    return Recording(samples, rates[-1], _peak(samples), divisor != 1, one_channel)


class LongRecording:
    """Audio of any length, mixed as `read_recording` mixes it, and held on disk at 16 bits."""

    def __init__(self, path: Path, spool: IO[bytes]) -> None:
        """Decode `path` into `spool`, an empty file that must stay open."""
        # The scale and the choice of channels depend on the whole file, so it is decoded twice.
        peak, products = 0.0, np.zeros(())
        for block, _ in _blocks(path, math.inf, _BLOCK_SIZE):
            peak = max(_peak(block), peak)
            divisor = _divisor(path, peak)
            products = products + _products(block)
        chosen, _ = _choose_channels(products)
        for block, rate in _blocks(path, math.inf, _BLOCK_SIZE):
            spool.write(to_pcm16(block[:, chosen].mean(axis=1) / divisor).tobytes())
            self.sample_rate = rate
        self._spool, self.seconds = spool, spool.tell() / 2 / self.sample_rate

    def read(self, start: float, end: float, sample_rate: int | None = None) -> np.ndarray:
        """Return float32 `[samples]` between two times in seconds."""
        first, stop = (max(0, round(time * self.sample_rate)) for time in (start, end))
        self._spool.seek(2 * first)
        samples = np.frombuffer(self._spool.read(2 * (stop - first)), np.int16)
        audio = samples / np.float32(INT16_SCALE)
        return resample(audio, self.sample_rate, sample_rate or self.sample_rate)


def _peak(samples: np.ndarray) -> float:
    return float(np.maximum(samples.max(initial=0), -samples.min(initial=0)))


def _blocks(path: Path, max_seconds: float, block_size: int | None = None) -> Blocks:
    """Yield at least one block, or raise `AudioError`."""
    is_empty = True
    try:
        for block in decode_blocks(path, max_seconds, block_size):
            is_empty = False
            yield block
    except FileNotFoundError:
        raise AudioError(f"{path} does not exist. Check the path.", "audio_missing") from None
    except OSError as error:
        raise AudioError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if is_empty:
        raise AudioError(f"{path} has a header and no samples. Copy it again.", "audio_empty")


def _divisor(path: Path, peak: float) -> float:
    """Return what brings a file's samples within -1 to 1."""
    if not np.isfinite(peak):
        raise AudioError(
            f"{path} has NaN or infinite samples. Export it again.", "audio_not_finite"
        )
    # Far above 1, the samples are 16-bit integers that were stored as floats.
    return INT16_SCALE if 64 < peak <= INT16_SCALE else max(peak, 1.0)


def _products(channels: np.ndarray) -> np.ndarray:
    """Return the inner products of the channels, as `[channels, channels]`."""
    precise = channels.astype(np.float64)
    return precise.T @ precise


def _choose_channels(products: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return the channels to average, which are those that carry sound, and if they cancelled."""
    power = products.diagonal()
    live = np.flatnonzero(power >= 0.01 * power.max())
    # Unrelated channels would give the mean power over their number. Half of that is cancellation.
    if products[np.ix_(live, live)].mean() < 0.5 * power[live].mean() / len(live):
        return np.array([power.argmax()]), True
    return live, False
