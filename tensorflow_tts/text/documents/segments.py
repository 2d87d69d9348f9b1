"""Segments, which every kind of text becomes before a voice reads it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

# Seconds of silence, beside what the model leaves at the edges of an utterance.
CLAUSE_PAUSE, SENTENCE_PAUSE, ITEM_PAUSE, PARAGRAPH_PAUSE = 0.1, 0.3, 0.5, 0.7


@dataclass(frozen=True)
class ProsodyChange:
    """Changes to a request's own options: a speed factor, semitones and an amplitude factor."""

    rate: float = 1.0
    pitch: float = 0.0
    gain: float = 1.0


@dataclass(frozen=True, slots=True)
class Segment:
    """A run of text from one line of the source, or an event between two runs.

    A sentence may span many segments. Only a pause or a change of speaker ends it early.

    Attributes:
        text: What is read.
        start: The offset of its first character in the source.
        end: The offset after its last.
        line: Its line in the source.
        file: The file inside an EPUB that is the source.
        written: What the source shows, if that is not `text`.
        phonemes: An alphabet, `ipa` or `arpabet`, and how `text` is pronounced in it.
        say_as: SSML's `interpret-as` and `format` for `text`.
        speaker: A speaker who replaces the request's.
        pause: The seconds of silence after it. Of several pauses in a row, the longest is kept.
        is_break: Whether the pause is kept exactly, in place of any other and at any speed.
        mark: The name of an SSML mark at this place.
        chapter: The title of a chapter that begins here.
        warning: A fault in the source at this place, and what is done about it.
    """

    text: str = ""
    start: int = 0
    end: int = 0
    line: int = 1
    file: str = ""
    written: str | None = None
    phonemes: tuple[str, str] | None = None
    say_as: tuple[str, str] | None = None
    speaker: str | None = None
    prosody: ProsodyChange = ProsodyChange()
    pause: float | None = None
    is_break: bool = False
    mark: str | None = None
    chapter: str | None = None
    warning: tuple[str, str] | None = None

    def span(self, index: int) -> tuple[int, int]:
        """Return the place in the source of one character of `text`."""
        if self.written is None and self.end - self.start == len(self.text):
            return self.start + index, self.start + index + 1
        return self.start, self.end


@dataclass(frozen=True)
class Document:
    """A text as segments. They are made as they are read, so a book is never held whole.

    Attributes:
        name: What messages call it.
        segments: Returns them from the start. For live text it can be called only once.
        size: Roughly its number of characters.
        speakers: The speakers that it asks for, each with the line that first does.
    """

    name: str
    segments: Callable[[], Iterable[Segment]]
    size: int = 0
    title: str = ""
    author: str = ""
    speakers: Mapping[str, int] = field(default_factory=dict)
    is_live: bool = False

    def where(self, segment: Segment) -> str:
        """Name a segment's place for a message."""
        return ", ".join(filter(None, (self.name, segment.file, f"line {segment.line}")))

    def part(self, segments: list[Segment], title: str = "") -> "Document":
        """Return a document of some of the segments."""
        return Document(self.name, lambda: segments, title=title, author=self.author)

    def chapters(self) -> Iterator["Document"]:
        """Yield each chapter with its title, after whatever comes before the first."""
        title, segments = self.title, list[Segment]()
        for segment in self.segments():
            if segment.chapter is not None:
                yield self.part(segments, title)
                title, segments = segment.chapter, []
            segments.append(segment)
        yield self.part(segments, title)
