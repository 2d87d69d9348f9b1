"""Decoding an audio or video file, whatever its name says of its format.

libsndfile decodes the files whose exact length it can tell, and FFmpeg decodes the rest. FFmpeg
cannot do it all: it takes a truncated WAV for a whole one, and misjudges the length of Ogg files
and of MP3 files with a trailing tag. It is also too large for the small install.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile

from tensorflow_tts.core.errors import InputError

MIN_SAMPLE_RATE = 2_000
MAX_SAMPLE_RATE = 768_000
MAX_CHANNELS = 32
INT16_SCALE = 32768.0

_UNKNOWN_LENGTH = 2**62
_MAX_OGG_PAGE = 65_307
# A program that writes to a pipe cannot go back to fill in a length, and leaves a huge one.
_PLACEHOLDER = 0x7F000000
# Playlists are left out, because they make FFmpeg open other files and addresses.
_FFMPEG_OPTIONS = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,"
    "mpegts,nistsphere,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
# These containers state their duration. For the others, FFmpeg estimates it from the file's size.
_STATED_DURATION = ("flac", "matroska", "mov")
# Muxers differ in whether that counts the codec's delay and the last packet.
_DURATION_TOLERANCE = 0.1

Blocks = Iterator[tuple[np.ndarray, int]]


class AudioError(InputError):
    """A file cannot be used as audio. `reason` is a stable name for the cause."""

    def __init__(self, message: str, reason: str = "audio_unreadable") -> None:
        super().__init__(message)
        self.reason = reason


def decode_blocks(path: Path, max_seconds: float, block_size: int | None = None) -> Blocks:
    """Yield blocks of float32 `[samples, channels]`, each with the sample rate.

    `block_size` limits the samples in a block. A damaged file may be refused only at its end.
    """
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if not size:
            raise AudioError(f"{path} has no bytes. Copy it again.", "audio_empty")
        head = file.read(256)
        # FFmpeg would believe the extension of a file that is not audio.
        file.raw.name = ""  # type: ignore[attr-defined]
        if head.startswith(b"OggS") and not _ends_with_last_ogg_page(file, size):
            raise _truncated(path)
        sound = None if _is_mp3_of_unknown_length(file, head, size) else _open_sound(path)
        if sound is not None:
            with sound:
                if _ends_early(sound.extra_info):
                    raise _truncated(path)
                # A header that claims no samples is a placeholder, unless only a tag follows it.
                if 0 < sound.frames < _UNKNOWN_LENGTH or re.search(rb"data\0{4}(LIST|id3 )", head):
                    yield from _decode_with_libsndfile(sound, path, max_seconds, block_size)
                    return
        yield from _decode_with_ffmpeg(file, path, max_seconds)


class _SequentialSound(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile would seek after each read, and an MP3's decoder restarts with a click.
        return False


def _open_sound(path: Path) -> soundfile.SoundFile | None:
    try:
        return _SequentialSound(path if sys.platform == "win32" else os.fsencode(path))
    except (soundfile.SoundFileError, TypeError):
        return None


def _ends_with_last_ogg_page(file: BinaryIO, size: int) -> bool:
    """Neither decoder reports a truncated Ogg file, whose only length is in its last page."""
    file.seek(max(0, size - _MAX_OGG_PAGE))
    tail = file.read()
    page = tail[max(0, tail.rfind(b"OggS\0")) :]
    if len(page) < 27:
        return False
    segments, is_last = page[26], bool(page[5] & 4)
    return is_last and len(page) >= 27 + segments + sum(page[27 : 27 + segments])


def _is_mp3_of_unknown_length(file: BinaryIO, head: bytes, size: int) -> bool:
    """Whether an MP3 has no length header, or one that covers only the first of joined files."""
    if not head.startswith((b"ID3", b"\xff")):
        return False
    tag_size = sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
    start = file.seek(10 + tag_size if head.startswith(b"ID3") else 0)
    # The header's flags and frame count come before its byte count.
    header = re.search(rb"(?:Xing|Info).{8}(.{4})", file.read(64), re.DOTALL)
    return not header or size - start > int.from_bytes(header[1], "big") + 1024


def _ends_early(log: str) -> bool:
    """Whether libsndfile's log shows a truncated file, which it would read without an error."""
    # Writers often get the outer size wrong, so that counts only if long tags filled the log.
    chunks = "RIFF|FORM" if len(log) > 2000 else "data|SSND|Data Size|Riff size|riff"
    sizes = re.findall(rf"(?m)^ *(?:{chunks}) *: (\d+) \(should be (\d+)\)", log)
    # Some writers count the 44-byte header as data.
    return any(int(found) + 44 < int(stated) < _PLACEHOLDER for stated, found in sizes)


def _decode_with_libsndfile(
    sound: soundfile.SoundFile, path: Path, max_seconds: float, block_size: int | None
) -> Blocks:
    _check_format(path, sound.samplerate, sound.channels)
    if (seconds := sound.frames / sound.samplerate) > max_seconds:
        raise _too_long(path, f"{seconds:.1f} s", max_seconds)
    # NumPy converts 16-bit samples several times faster than libsndfile, with the same result.
    dtype = "int16" if sound.subtype == "PCM_16" else "float32"
    left = sound.frames
    while left:
        wanted = min(left, block_size or left)
        try:
            channels = sound.read(wanted, dtype, always_2d=True).astype(np.float32, copy=False)
        except soundfile.SoundFileError:
            raise _truncated(path) from None
        if len(channels) < wanted:
            raise _truncated(path)
        if dtype == "int16":
            channels *= 1 / INT16_SCALE
        if sound.subtype in ("PCM_U8", "PCM_S8"):
            # Writers disagree by half a step on where zero lies, and at 8 bits that is audible.
            channels -= channels.mean(axis=0)
        left -= wanted
        yield channels, sound.samplerate


def _decode_with_ffmpeg(file: BinaryIO, path: Path, max_seconds: float) -> Blocks:
    try:
        import av
    except ImportError:
        raise AudioError(f"Decoding {path} needs FFmpeg. Run `pip install av`.") from None
    # Before version 19, PyAV refuses a tag that is not UTF-8 unless it is told otherwise.
    tags: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    file.seek(0)
    try:
        container = av.open(file, "r", container_options=_FFMPEG_OPTIONS, **tags)
    except (av.FFmpegError, OSError):
        file.seek(0)
        raise AudioError(
            f"{path} is not audio that can be decoded. It begins {str(file.read(24))[1:]}. "
            "Copy it again (from Git LFS, with `git lfs pull`), or replace it with WAV or FLAC."
        ) from None
    try:
        with container:
            yield from _decode_first_track(container, path, max_seconds)
    except (av.FFmpegError, OSError):
        raise _truncated(path) from None
    except ValueError:
        raise AudioError(f"{path} changes its format part-way. Convert it to WAV.") from None


def _decode_first_track(container: Any, path: Path, max_seconds: float) -> Blocks:
    import av

    track = next((each for each in container.streams.audio if each.codec_context), None)
    if track is None:
        raise AudioError(f"{path} has no audio track that can be decoded. Replace it with WAV.")
    kind, rate = container.format.name.partition(",")[0], track.codec_context.rate
    to_float = av.AudioResampler("flt")
    samples, start, end = 0, 0.0, 0.0
    # The duration is that of the longest track, so a video's pictures count towards the end.
    for packet in container.demux():
        if packet.pts is not None:
            start = min(start, float(packet.pts * packet.time_base))
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        try:
            frames: list[Any] = packet.decode() if packet.stream is track else []
        except av.InvalidDataError:
            if kind != "mp3":  # An MP3 may have tags and padding between its frames.
                raise
            continue
        for frame in (converted for each in frames for converted in to_float.resample(each)):
            rate, samples = frame.rate, samples + frame.samples
            _check_format(path, rate, frame.layout.nb_channels)
            yield frame.to_ndarray().reshape(frame.samples, -1), rate
        if samples > max_seconds * rate:
            raise _too_long(path, f"over {max_seconds:g} s", max_seconds)
    stated = (container.duration or 0) / av.time_base if kind in _STATED_DURATION else 0
    if end - start < stated - _DURATION_TOLERANCE:
        raise _truncated(path)


def _check_format(path: Path, rate: int, channels: int) -> None:
    if not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE or channels > MAX_CHANNELS:
        raise AudioError(f"{path} claims {channels} channels at {rate} Hz. Export it again.")


def _truncated(path: Path) -> AudioError:
    return AudioError(f"{path} is truncated or damaged. Copy it again.", "audio_truncated")


def _too_long(path: Path, length: str, max_seconds: float) -> AudioError:
    return AudioError(
        f"{path} lasts {length}, and the limit is {max_seconds:g} s. "
        "Cut it into sentences with `tensorflow-tts segment`.",
        "too_long",
    )
