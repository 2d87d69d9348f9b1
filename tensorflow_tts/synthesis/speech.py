"""What a voice gives back: audio, and when each word is said."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tensorflow_tts.audio.writing import audio_writer
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import PathLike


@dataclass(frozen=True)
class TimedPhoneme:
    """A token of the voice's front end, with its start and end in seconds."""

    symbol: str
    start: float
    end: float


@dataclass(frozen=True)
class TimedWord:
    """A word as it is spoken, with its start and end in seconds from the start of the text."""

    text: str
    start: float
    end: float
    phonemes: tuple[TimedPhoneme, ...]


@dataclass(frozen=True, eq=False)
class Speech:
    """A whole text's audio, or one chunk of it.

    Attributes:
        audio: Mono float32 samples from -1 to 1.
        words: The words that begin in this audio.
    """

    audio: np.ndarray
    sample_rate: int
    words: tuple[TimedWord, ...] = ()

    def save(self, path: PathLike | BinaryIO, format: str | None = None) -> None:
        """Write the audio to a path, or to a file object that is open for binary writing.

        Args:
            path: The destination. A file object is left open.
            format: `wav`, `flac`, `ogg` or `mp3`. By default it is the path's extension.
        """
        destination: Path | BinaryIO
        if isinstance(path, str | os.PathLike):
            destination = Path(path)
        elif hasattr(path, "write") and not isinstance(path, io.TextIOBase):
            destination = path
        else:
            raise InputError(
                f"Cannot save audio to a {type(path).__name__}. "
                'Give a path, or a file that was opened with "wb".'
            )
        with audio_writer(destination, self.sample_rate, format) as write:
            write(self.audio)
