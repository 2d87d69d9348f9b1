"""Audio files of any rate, depth and channel count, as mono float32."""

import io
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tensorflow_tts.audio.containers import Container, describe_content, inspect_container
from tensorflow_tts.core.errors import InputError

MIN_SAMPLE_RATE = 2_000
MAX_SAMPLE_RATE = 768_000
MAX_CHANNELS = 32

_UNKNOWN_LENGTH = 2**62
_BLOCK = 1 << 16
_INT16_SCALE = 32768.0


class AudioError(InputError):
    """A file cannot be used as audio. `reason` is a stable name for the cause."""

    def __init__(self, message: str, reason: str = "audio_unreadable") -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Recording:
    """A file's sound at its own rate.

    Attributes:
        samples: Finite float32 `[samples]` between -1 and 1.
        sample_rate: Samples a second.
        peak: The largest magnitude among the samples.
        rescaled: The file's samples lay outside -1 to 1, and were scaled down.
        one_channel: The channels cancelled each other, so the loudest was taken alone.
    """

    samples: np.ndarray
    sample_rate: int
    peak: float
    rescaled: bool
    one_channel: bool


class _Stream(soundfile.SoundFile):
    """Reads straight on. SoundFile seeks after each read, which fails in FLAC of unknown length."""

    def seekable(self) -> bool:
        return False


def read_audio(path: Path, sample_rate: int, *, max_seconds: float = 3600) -> np.ndarray:
    """Read a file as mono float32 `[samples]` at `sample_rate`."""
    recording = read_recording(path, max_seconds=max_seconds)
    return resample(recording.samples, recording.sample_rate, sample_rate)


def read_recording(path: Path, *, max_seconds: float) -> Recording:
    """Read a file, whatever its name says of its format, or raise `AudioError`."""
    try:
        channels, rate = _decode(path, max_seconds)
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
        channels /= _INT16_SCALE if 64 < peak <= _INT16_SCALE else peak
    samples, one_channel = _mix_down(channels)
    if rescaled or channels.shape[1] > 1:
        peak = _peak(samples)
    return Recording(samples, rate, peak, rescaled, one_channel)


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


def _decode(path: Path, max_seconds: float) -> tuple[np.ndarray, int]:
    """Return float32 `[samples, channels]` and the rate."""
    source: str | bytes | io.BytesIO = str(path) if sys.platform == "win32" else os.fsencode(path)
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if not size:
            raise AudioError(f"{path} has no bytes. Copy it again.", "audio_empty")
        container = inspect_container(file, size)
        if container.cut_short:
            raise _truncated(path)
        file.seek(0)
        head = file.read(64)
        if container.zero_length_at is not None:
            file.seek(0)
            # No more than eight channels of doubles at 48 kHz would need, so memory is bounded.
            source = io.BytesIO(file.read(min(size, int((max_seconds + 1) * 48_000 * 64))))
            source.seek(container.zero_length_at)
            source.write(b"\xff\xff\xff\xff")
            source.seek(0)
    try:
        stream = _Stream(source)
    except (soundfile.SoundFileError, TypeError):
        raise AudioError(
            f"{path} holds {describe_content(head)}, which cannot be decoded. "
            "Replace it with WAV, FLAC, Ogg or MP3."
        ) from None
    with stream:
        return _read_stream(stream, path, container, max_seconds), stream.samplerate


def _read_stream(
    stream: _Stream, path: Path, container: Container, max_seconds: float
) -> np.ndarray:
    rate, promised = stream.samplerate, stream.frames
    if not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE or stream.channels > MAX_CHANNELS:
        raise AudioError(f"{path} claims {stream.channels} channels at {rate} Hz. Export it again.")
    limit = int(max_seconds * rate)
    known = promised < _UNKNOWN_LENGTH
    if known and promised > limit:
        raise _too_long(path, f"{promised / rate:.1f} s", max_seconds)
    try:
        channels = _read_block(stream, promised) if known else _read_to_end(stream, limit)
    except soundfile.SoundFileError:
        raise _truncated(path) from None
    if len(channels) > limit:
        raise _too_long(path, f"over {max_seconds:g} s", max_seconds)
    if known and container.exact_length and len(channels) < promised:
        raise _truncated(path)
    if stream.subtype in ("PCM_U8", "PCM_S8") and len(channels):
        # Writers disagree by half a step on where zero lies, and at 8 bits that is audible.
        channels -= channels.mean(axis=0)
    return channels


def _read_block(stream: _Stream, frames: int) -> np.ndarray:
    if stream.subtype != "PCM_16":
        return stream.read(frames, "float32", always_2d=True)
    # NumPy converts several times faster than libsndfile does, with the same result.
    channels = stream.read(frames, "int16", always_2d=True).astype(np.float32)
    channels *= 1 / _INT16_SCALE
    return channels


def _read_to_end(stream: _Stream, limit: int) -> np.ndarray:
    blocks = [_read_block(stream, _BLOCK)]
    while len(blocks[-1]) == _BLOCK and len(blocks) * _BLOCK <= limit:
        blocks.append(_read_block(stream, _BLOCK))
    return np.concatenate(blocks)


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


def _truncated(path: Path) -> AudioError:
    return AudioError(
        f"{path} breaks off before its header says it should. Copy it again.", "audio_truncated"
    )


def _too_long(path: Path, length: str, max_seconds: float) -> AudioError:
    return AudioError(
        f"{path} lasts {length}, and the limit is {max_seconds:g} s. Cut it into sentences.",
        "too_long",
    )
