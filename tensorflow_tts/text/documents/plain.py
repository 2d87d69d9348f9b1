"""Plain text, whole or in fragments. Its paragraphs are found later, with its sentences."""

import re
from collections.abc import Iterable, Iterator

from tensorflow_tts.text.documents.segments import Document, Segment

# A line, or a piece of a long one.
_PIECE = re.compile(r"[^\r\n]{1,4000}(?:\r\n?|\n)?|\r\n?|\n")
_NUMBER = (
    r"\d+|[IVXLC]+|(?i:(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|[a-z]{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)(?:-\w+)?)"
)
_HEADING = re.compile(
    rf"(?:(?i:chapter|part|book|kapitel|chapitre|capítulo|capitolo|hoofdstuk) +(?:{_NUMBER})"
    r"|(?i:prologue|epilogue))(?:\.?| ?[.:—–-] .{1,80}| [A-Z].{0,80}[^.,])"
)


def read_plain(text: str, name: str) -> Document:
    """Return a text in which a line such as "Chapter 2", after a blank one, begins a chapter."""

    def segments() -> Iterator[Segment]:
        after_blank = True
        for segment in line_segments([text]):
            line = segment.text.strip()
            if after_blank and _HEADING.fullmatch(line):
                yield Segment(line=segment.line, chapter=line)
            after_blank = not line
            yield segment

    return Document(name, segments, len(text))


def line_segments(fragments: Iterable[str]) -> Iterator[Segment]:
    """Yield the text of each fragment, cut at the ends of its lines."""
    offset, line, last = 0, 1, ""
    for fragment in fragments:
        for match in _PIECE.finditer(fragment):
            text = match[0]
            yield Segment(text, offset, offset + len(text), line)
            line += text[-1] in "\r\n" and (last, text) != ("\r", "\n")
            offset, last = offset + len(text), text[-1]
