"""Writing mono audio files a block at a time."""

import base64
import contextlib
import io
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from tensorflow_tts.audio.encoding import (
    MP3_RATES,
    FFmpegEncoder,
    import_ffmpeg,
    stored_rate,
    to_pcm16,
)
from tensorflow_tts.audio.resampling import Resampler
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import atomic_file
from tensorflow_tts.core.outputs import output_file
from tensorflow_tts.core.ownership import AUDIO_TAG

_SUBTYPES = {
    "WAV": "PCM_16",
    "FLAC": "PCM_16",
    "OGG": "VORBIS",
    "MP3": "MPEG_LAYER_III",
    "OPUS": "OPUS",
}
_KINDS = (*_SUBTYPES, "M4B")
_CONTAINERS = {"OPUS": "OGG"}
# At their default quality, the lossy encoders overshoot peaks by more than the speech's headroom.
_COMPRESSION_LEVELS = {"OGG": 0.2, "MP3": 0.2, "OPUS": 0.75}
# The Vorbis encoder puts a whole write on the stack, and crashes on a long one.
_BLOCK = 16384
# A WAV header counts bytes in 32 bits.
_MAX_WAV_SAMPLES = 2**31 - 1024


def html_player(audio: np.ndarray, sample_rate: int) -> str:
    """Return an HTML `audio` element that holds the samples itself."""
    wav = io.BytesIO()
    soundfile.write(wav, to_pcm16(audio), sample_rate, format="WAV")
    data = base64.b64encode(wav.getvalue()).decode()
    return f'<audio controls src="data:audio/wav;base64,{data}"></audio>'


def choose_format(destination: Path | BinaryIO, sample_rate: int, name: str | None = None) -> str:
    """Return the format that is named, or else the one of a path's extension, or refuse it."""
    known = ", ".join(f".{kind.lower()}" for kind in _KINDS)
    if name is not None:
        kind, fault = str(name), f"format cannot be {name!r}. Give one of {known}."
    elif isinstance(destination, Path):
        kind = destination.suffix
        fault = f"{destination} names no audio format. End it with one of {known}."
    else:
        raise InputError('A file object needs a format. Give one, as in format="wav".')
    kind = kind.removeprefix(".").upper()
    if kind not in _KINDS:
        raise InputError(fault)
    if kind == "M4B":
        import_ffmpeg(kind)
    elif not soundfile.check_format(_CONTAINERS.get(kind, kind), _SUBTYPES[kind]):
        raise InputError(f"This libsndfile cannot write {kind}. Upgrade soundfile, or use .wav.")
    if kind == "MP3" and sample_rate not in MP3_RATES:
        raise InputError(f"MP3 has no rate of {sample_rate} Hz. Use .ogg, .flac or .wav.")
    return kind


@contextlib.contextmanager
def audio_writer(
    destination: Path | BinaryIO,
    sample_rate: int,
    format: str | None = None,
    *,
    tags: Mapping[str, str] | None = None,
    chapters: Sequence[tuple[str, float]] = (),
) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that appends float samples. They are delivered if the block succeeds.

    An M4B also keeps `tags`, and `chapters`: titles with their starts in seconds, which may be
    added to until the block ends. M4B and Opus hold the audio at `stored_rate`.
    """
    kind = choose_format(destination, sample_rate, format)
    staged = output_file(destination) if isinstance(destination, Path) else _copied_to(destination)
    with staged as partial:
        # Python's error says why a file cannot be made; libsndfile's is "System error".
        partial.touch()
        encoder: FFmpegEncoder | _Encoder
        try:
            if kind == "M4B":
                tags = {**(tags or {}), "comment": AUDIO_TAG}
                encoder = FFmpegEncoder(partial, "m4b", sample_rate, tags, chapters)
            else:
                encoder = _Encoder(partial, sample_rate, kind)
            with contextlib.closing(encoder):
                yield encoder.write
        except soundfile.LibsndfileError as error:
            raise InputError(
                f"Cannot write {destination}: {error.error_string} Check the free space."
            ) from None


@contextlib.contextmanager
def _copied_to(file: BinaryIO) -> Iterator[Path]:
    # Encoders go back to finish a header, which a socket or a file with other content forbids.
    with tempfile.TemporaryDirectory() as folder:
        partial = Path(folder, "audio")
        yield partial
        with partial.open("rb") as content:
            shutil.copyfileobj(content, file)


class _Encoder:
    """An open file, tagged as ours. A WAV that outgrows 4 GiB becomes RF64, its 64-bit form."""

    def __init__(self, path: Path, sample_rate: int, kind: str) -> None:
        # A WAV gets the tag after its samples, so that its header stays the plain one of 44 bytes.
        self.path, self._tag_last = path, kind == "WAV"
        self.file = soundfile.SoundFile(
            path,
            "w",
            samplerate=stored_rate(kind, sample_rate),
            channels=1,
            subtype=_SUBTYPES[kind],
            format=_CONTAINERS.get(kind, kind),
            compression_level=_COMPRESSION_LEVELS.get(kind),
        )
        self._resampler = Resampler(sample_rate, self.file.samplerate)
        if not self._tag_last:
            self.file.comment = AUDIO_TAG

    def write(self, audio: np.ndarray, is_last: bool = False) -> None:
        audio = self._resampler.convert(audio, is_last)
        if self.file.format == "WAV" and self.file.frames + len(audio) > _MAX_WAV_SAMPLES:
            self._widen()
        for start in range(0, len(audio), _BLOCK):
            self.file.write(to_pcm16(audio[start : start + _BLOCK]))

    def close(self) -> None:
        with self.file:
            if not self._tag_last:
                self.write(np.zeros(0, np.float32), is_last=True)
            elif not self.file.closed:
                self.file.comment = AUDIO_TAG

    def _widen(self) -> None:
        rate = self.file.samplerate
        self.file.close()
        with (
            atomic_file(self.path) as wider,
            soundfile.SoundFile(wider, "w", rate, 1, "PCM_16", format="RF64") as copy,
        ):
            for block in soundfile.blocks(self.path, _BLOCK, dtype="int16"):
                copy.write(block)
        self.file = soundfile.SoundFile(self.path, "r+")
        self.file.seek(0, soundfile.SEEK_END)
