"""Writing mono audio files a block at a time."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import atomic_file

_FORMATS = {
    ".wav": ("WAV", "PCM_16"),
    ".flac": ("FLAC", "PCM_16"),
    ".ogg": ("OGG", "VORBIS"),
    ".mp3": ("MP3", "MPEG_LAYER_III"),
}
_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
# The Vorbis encoder puts a whole write on the stack, and crashes on a long one.
_BLOCK = 16384
# A WAV header counts bytes in 32 bits.
_MAX_WAV_SAMPLES = 2**31 - 1024


def to_pcm16(audio: np.ndarray) -> np.ndarray:
    """Round float samples to 16 bits. Peaks are clipped, and NaN becomes silence."""
    scaled = np.clip(np.nan_to_num(audio), -1, 1) * 32768
    return np.minimum(np.rint(scaled), 32767).astype(np.int16)


def check_audio_path(path: Path, sample_rate: int) -> tuple[str, str]:
    """Return the format and subtype that a file's extension stands for, or refuse it."""
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"{path} names no audio format. End it with one of {', '.join(_FORMATS)}.")
    if not soundfile.check_format(*_FORMATS[suffix]):
        raise InputError(f"This libsndfile cannot write {path}. Upgrade soundfile, or use .wav.")
    if suffix == ".mp3" and sample_rate not in _MP3_RATES:
        raise InputError(f"{path}: MP3 has no rate of {sample_rate} Hz. Use .ogg, .flac or .wav.")
    return _FORMATS[suffix]


@contextlib.contextmanager
def audio_writer(path: Path, sample_rate: int) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that appends float samples. `path` is replaced if the block succeeds."""
    kind, subtype = check_audio_path(path, sample_rate)
    with atomic_file(path) as partial:
        # Python's error says why a file cannot be made; libsndfile's is "System error".
        partial.touch()
        try:
            with contextlib.closing(_Output(partial, sample_rate, kind, subtype)) as output:
                yield output.write
        except soundfile.LibsndfileError as error:
            raise InputError(
                f"Cannot write {path}: {error.error_string} Check the free space."
            ) from None


class _Output:
    """An open file. A WAV that outgrows 4 GiB carries on as RF64, its 64-bit form."""

    def __init__(self, path: Path, sample_rate: int, kind: str, subtype: str) -> None:
        self.path = path
        self.file = soundfile.SoundFile(path, "w", sample_rate, 1, subtype, format=kind)

    def write(self, audio: np.ndarray) -> None:
        if self.file.format == "WAV" and self.file.frames + len(audio) > _MAX_WAV_SAMPLES:
            self._widen()
        for start in range(0, len(audio), _BLOCK):
            self.file.write(to_pcm16(audio[start : start + _BLOCK]))

    def close(self) -> None:
        self.file.close()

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
