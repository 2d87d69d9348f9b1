"""Encoding audio as it is made, for a pipe or a socket that cannot go back to finish a header."""

import io
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.resampling import Resampler
from tensorflow_tts.core.errors import InputError, suggest
from tensorflow_tts.core.libraries import import_for

MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
# These encoders take only some rates. Audio at another is resampled to the next one up.
_RATES = {
    "mp3": MP3_RATES,
    "opus": (8000, 12000, 16000, 24000, 48000),
    **dict.fromkeys(("aac", "m4b"), (*MP3_RATES, 64000, 88200, 96000)),
}
# FFmpeg's muxer and encoder for each format, and the muxer's options.
_FFMPEG: dict[str, tuple[str, str, dict[str, str]]] = {
    "mp3": ("mp3", "libmp3lame", {"write_xing": "0"}),
    "opus": ("ogg", "libopus", {"page_duration": "100000"}),
    "aac": ("adts", "aac", {}),
    "flac": ("flac", "flac", {}),
    "m4b": ("ipod", "aac", {"brand": "M4B "}),
}
# A listener waits for these. At our bit rates, the encoders' slow searches are not needed.
_FAST_OPTIONS = {"mp3": {"compression_level": "7"}, "aac": {"aac_coder": "fast"}}
STREAM_FORMATS = ("pcm", "wav", "flac", "mp3", "opus", "aac")
_BITS_PER_SAMPLE, _MAX_BIT_RATE = 3, 96_000


def to_pcm16(audio: np.ndarray) -> np.ndarray:
    """Round float samples to 16 bits. Peaks are clipped, and NaN becomes silence."""
    scaled = np.clip(np.nan_to_num(audio), -1, 1) * 32768
    return np.minimum(np.rint(scaled), 32767).astype(np.int16)


def stored_rate(format: str, sample_rate: int) -> int:
    """Return the rate at which a format holds audio of a given rate."""
    rates = _RATES.get(format.lower(), (sample_rate,))
    return min((rate for rate in rates if rate >= sample_rate), default=rates[-1])


def import_ffmpeg(format: str) -> Any:
    """Return PyAV, or say that a format needs it."""
    return import_for(f"Writing {format.upper()}", "av", "av")


class StreamEncoder:
    """Turns mono float samples into the bytes of a stream. Only `pcm` and `wav` need no FFmpeg.

    `pcm` is 16-bit little-endian with no header. A `wav` header states the largest length.
    """

    def __init__(self, format: str, sample_rate: int) -> None:
        if format not in STREAM_FORMATS:
            raise InputError(f"format cannot be {format!r}. {suggest(format, STREAM_FORMATS)}")
        self._sink = _Sink()
        self._ffmpeg = FFmpegEncoder(self._sink, format, sample_rate) if format in _FFMPEG else None
        if format == "wav":
            layout = struct.pack("<IHHIIHH", 16, 1, 1, sample_rate, 2 * sample_rate, 2, 16)
            self._sink.write(b"RIFF\xff\xff\xff\xffWAVEfmt " + layout + b"data\xff\xff\xff\xff")

    def encode(self, audio: np.ndarray) -> bytes:
        """Return the bytes that are ready after these samples. There may be none."""
        if self._ffmpeg:
            self._ffmpeg.write(audio)
        else:
            self._sink.write(to_pcm16(audio).astype("<i2").tobytes())
        return self._sink.take()

    def finish(self) -> bytes:
        """Return the rest of the stream."""
        if self._ffmpeg:
            self._ffmpeg.close()
        return self._sink.take()


class _Sink:
    """A file with no `seek`, so that FFmpeg never counts on going back."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()

    def write(self, data: bytes) -> int:
        return self._buffer.write(data)

    def take(self) -> bytes:
        data, self._buffer = self._buffer.getvalue(), io.BytesIO()
        return data


class FFmpegEncoder:
    """An open stream or file that FFmpeg writes.

    Args:
        tags: Such as `title` and `comment`.
        chapters: Each title with its start in seconds. They are read when the file is closed.
    """

    def __init__(
        self,
        destination: Path | _Sink,
        format: str,
        sample_rate: int,
        tags: Mapping[str, str] | None = None,
        chapters: Sequence[tuple[str, float]] = (),
    ) -> None:
        self._av, self._rate = import_ffmpeg(format), stored_rate(format, sample_rate)
        self._resampler = Resampler(sample_rate, self._rate)
        self._chapters, self._samples = chapters, 0
        muxer, codec, options = _FFMPEG[format]
        # With its scheme, a name that has a colon cannot be taken for an address.
        target = f"file:{destination}" if isinstance(destination, Path) else destination
        self._container = self._av.open(target, "w", muxer, container_options=dict(options))
        self._container.metadata.update(tags or {})
        self._stream = self._container.add_stream(
            codec, self._rate, dict(_FAST_OPTIONS.get(format, {})), layout="mono"
        )
        self._stream.codec_context.bit_rate = min(_BITS_PER_SAMPLE * self._rate, _MAX_BIT_RATE)

    def write(self, audio: np.ndarray) -> None:
        """Append float samples."""
        self._encode(self._resampler.convert(audio))

    def close(self) -> None:
        """Write what the encoder holds back, and the chapters."""
        with self._container:
            self._encode(self._resampler.finish())
            self._container.mux(self._stream.encode(None))
            if self._chapters:
                self._container.set_chapters(self._chapter_table())

    def _encode(self, audio: np.ndarray) -> None:
        if len(audio):
            frame = self._av.AudioFrame.from_ndarray(to_pcm16(audio)[None], "s16", "mono")
            frame.sample_rate, frame.pts = self._rate, self._samples
            self._samples += len(audio)
            self._container.mux(self._stream.encode(frame))

    def _chapter_table(self) -> list[dict[str, Any]]:
        from fractions import Fraction

        starts = [round(1000 * seconds) for _, seconds in self._chapters]
        ends = [*starts[1:], 1000 * self._samples // self._rate]
        unit = Fraction(1, 1000)
        return [
            {"id": i, "start": start, "end": end, "time_base": unit, "metadata": {"title": title}}
            for i, ((title, _), start, end) in enumerate(
                zip(self._chapters, starts, ends, strict=True)
            )
            if end > start
        ]
