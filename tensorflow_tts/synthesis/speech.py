"""What a voice gives back: audio, and when each word is said."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.writing import audio_writer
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

    def save(self, path: PathLike) -> None:
        """Write a .wav, .flac, .ogg or .mp3 file."""
        with audio_writer(Path(path), self.sample_rate) as write:
            write(self.audio)
