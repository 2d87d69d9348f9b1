"""What a voice gives back: audio, and when each word is said."""

import io
import os
from dataclasses import dataclass, field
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
    """A word as it is spoken, with its start and end in seconds from the start of the text.

    Attributes:
        source_start: The offset of its written form in the text. All of "forty two" has that of 42.
        source_end: The offset after its written form.
        source_file: In an EPUB, the file that the offsets count in.
        written: What a subtitle shows from this word to the next, with punctuation and spaces.
        ends_sentence: Whether it is the last word of a sentence.
    """

    text: str
    start: float
    end: float
    phonemes: tuple[TimedPhoneme, ...]
    source_start: int = field(default=0, compare=False)
    source_end: int = field(default=0, compare=False)
    source_file: str = field(default="", compare=False)
    written: str = field(default="", compare=False)
    ends_sentence: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class TimedMark:
    """An SSML mark or a chapter's title, with its time in seconds from the start of the text."""

    name: str
    time: float


@dataclass(frozen=True, eq=False)
class Speech:
    """A whole text's audio, or one chunk of it.

    Attributes:
        audio: Mono float32 samples from -1 to 1.
        words: The words that begin in this audio.
        marks: The SSML marks in it.
        chapters: The chapters that begin in it.
    """

    audio: np.ndarray
    sample_rate: int
    words: tuple[TimedWord, ...] = ()
    marks: tuple[TimedMark, ...] = ()
    chapters: tuple[TimedMark, ...] = ()

    def save(self, path: PathLike | BinaryIO, format: str | None = None) -> None:
        """Write the audio to a path, or to a file object that is open for binary writing.

        Args:
            path: The destination. A file object is left open.
            format: `wav`, `flac`, `ogg`, `opus`, `mp3` or `m4b`. By default it is the extension.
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
        chapters = [(chapter.name, chapter.time) for chapter in self.chapters]
        with audio_writer(destination, self.sample_rate, format, chapters=chapters) as write:
            write(self.audio)
