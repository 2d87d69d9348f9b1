"""Which part of a document goes into which audio file, and the writing of one such file."""

import contextlib
import logging
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.encoding import StreamEncoder
from tensorflow_tts.audio.writing import audio_writer
from tensorflow_tts.core.errors import InputError, listing
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.subtitles import subtitles_writer
from tensorflow_tts.synthesis.timings import timings_writer
from tensorflow_tts.text.documents import Document, Segment

STANDARD_OUTPUT = Path("-")
_MAX_TITLE = 50

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Track:
    """An audio file, and the files that go with it."""

    path: Path
    subtitles: Path | None = None
    timings: Path | None = None

    def files(self) -> list[Path]:
        """Return all of them."""
        paths = (self.path, self.subtitles, self.timings)
        return [path for path in paths if path and path != STANDARD_OUTPUT]


def spoken_lines(document: Document, chunker: TextChunker) -> dict[int, Document]:
    """Return the lines that have something to say, by their numbers."""
    lines: dict[int, list[Segment]] = {}
    for segment in document.segments():
        if segment.file:
            raise InputError(f"{document.name} is a book, and has no lines. Use --chapters DIR.")
        lines.setdefault(segment.line, []).append(segment)
    parts = {number: document.part(segments) for number, segments in lines.items()}
    spoken = {number: part for number, part in parts.items() if chunker.has_words(part)}
    silent = [n for n in lines if n not in spoken and any(s.text.strip() for s in lines[n])]
    if spoken and silent:
        _log.warning(f"These lines have nothing to say, and get no file: {listing(silent)}.")
    return spoken


def line_tracks(numbers: list[int], folder: Path) -> list[Track]:
    """Name each line's file by the line's number, so that a blank line shifts no other."""
    digits = max(4, len(str(max(numbers, default=0))))
    tracks = [Track(folder / f"{number:0{digits}}.wav") for number in numbers]
    _warn_of_others(folder, r"\d+\.wav", tracks)
    return tracks


def spoken_chapters(document: Document, chunker: TextChunker) -> Iterator[Document]:
    """Yield the chapters that have something to say."""
    return filter(chunker.has_words, document.chapters())


def chapter_tracks(
    titles: list[str], folder: Path, suffix: str, subtitles: Path | None, timings: Path | None
) -> list[Track]:
    """Name each chapter's files by its number and title. The others give only their extension."""
    tracks, digits = [], max(3, len(str(len(titles))))
    for number, title in enumerate(titles, 1):
        words = _title_words(title)
        path = folder / f"{'-'.join([f'{number:0{digits}}', *words])}{suffix}"
        beside = (each and path.with_suffix(each.suffix) for each in (subtitles, timings))
        tracks.append(Track(path, *beside))
    _warn_of_others(folder, rf"\d{{3,}}(-.*)?{re.escape(suffix)}", tracks)
    return tracks


def write_track(track: Track, document: Document, chunks: Iterable[Speech], rate: int) -> int:
    """Write chunks as they come, and return the number of samples."""
    # A chapter with nothing to say starts with the next one, which then takes its place.
    chapters, samples = [(document.title or "Beginning", 0.0)], 0
    with (
        timings_writer(track.timings) as add_timings,
        subtitles_writer(track.subtitles) as add_subtitles,
        _sink(track.path, rate, document, chapters) as write,
    ):
        for chunk in chunks:
            write(chunk.audio)
            add_timings(chunk, None)
            add_subtitles(chunk.words)
            for chapter in chunk.chapters:
                chapters.append((chapter.name or f"Chapter {len(chapters)}", chapter.time))
            samples += len(chunk.audio)
    return samples


def _title_words(title: str) -> list[str]:
    # In scripts such as Hindi and Thai, vowels are marks, which `\w` does not match.
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in title[:_MAX_TITLE].lower())
    return [word for word in "".join(kept).split() if any(map(str.isalnum, word))]


def _warn_of_others(folder: Path, pattern: str, tracks: list[Track]) -> None:
    found = {path.name for path in folder.glob("*") if re.fullmatch(pattern, path.name)}
    if tracks and (others := sorted(found - {track.path.name for track in tracks})):
        _log.warning(f"{folder} also holds {listing(others)}, which this text does not replace.")


@contextlib.contextmanager
def _sink(
    path: Path, rate: int, document: Document, chapters: list[tuple[str, float]]
) -> Iterator[Callable[[np.ndarray], None]]:
    if path != STANDARD_OUTPUT:
        tags = {"title": document.title, "artist": document.author}
        with audio_writer(path, rate, tags=tags, chapters=chapters) as write:
            yield write
        return
    encoder = StreamEncoder("pcm", rate)

    def pipe(audio: np.ndarray) -> None:
        sys.stdout.buffer.write(encoder.encode(audio))
        sys.stdout.buffer.flush()

    _log.info(f"Writing raw samples: mono, 16-bit little-endian, {rate} Hz.")
    yield pipe
