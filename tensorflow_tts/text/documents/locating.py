"""Finding parsed text in its source, for parsers that do not say where it came from."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from html import unescape

from tensorflow_tts.text.documents.segments import Segment

_ENTITY = r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,31});?"
_TOKEN = re.compile(r"(\s*)([^\W_]+|\S|\Z)")
_SPACE = re.compile(r"\s+")
# How far a token is looked for, so that one that is not in the source costs little.
_REACH = 2000


class SourceLocator:
    """Follows a parser through a source, in a copy without markup and with entities decoded.

    Args:
        source: The text that was parsed.
        markup: A pattern for what is not text. What its group `literal` matches is kept.
        file: The source's name inside an EPUB.
    """

    def __init__(self, source: str, markup: str, file: str = "") -> None:
        self._source, self._file, self._cursor = source, file, 0
        self._line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", source))]
        # Each piece of the copy, with its place in the copy and in the source.
        self._offsets, self._starts, self._ends = [0], list[int](), list[int]()
        pieces: list[str] = []

        def add(text: str, start: int, end: int) -> None:
            pieces.append(text)
            self._offsets.append(self._offsets[-1] + len(text))
            self._starts.append(start)
            self._ends.append(end)

        done = 0
        for match in re.finditer(f"{markup}|(?P<entity>{_ENTITY})", source, re.S | re.M):
            if match.lastgroup != "literal":
                if match.start() > done:
                    add(source[done : match.start()], done, match.start())
                if match["entity"]:
                    add(unescape(match[0]), *match.span())
                done = match.end()
        add(source[done:] + " ", done, len(source) + 1)
        self._copy = "".join(pieces)

    def go_to_line(self, index: int) -> None:
        """Continue from the start of a line, counted from 0."""
        offset = self._line_starts[min(index, len(self._line_starts) - 1)]
        piece = bisect_right(self._ends, offset)
        inside = max(0, offset - self._starts[piece])
        self._cursor = min(self._offsets[piece] + inside, len(self._copy) - 1)

    def here(self) -> Segment:
        """Return an empty segment at the place that has been reached."""
        start, _ = self._span(self._cursor)
        return self._segment("", start, start)

    def segments(self, text: str) -> Iterator[Segment]:
        """Pass over the next text of the source, and yield it with each space as a plain one."""
        run, start, end = "", 0, 0
        for space, token in _TOKEN.findall(text):
            first, last = self._find(token) if token else (end, end)
            is_verbatim = end - start == len(run) and self._source[end:last] == space + token
            if run and is_verbatim and space in ("", " ") and len(run) < _REACH:
                run, end = run + space + token, last
                continue
            if run:
                yield self._segment(run, start, end)
            if space:
                yield replace(self._segment("", start, start) if run else self.here(), text=" ")
            run, start, end = token, first, last
        if run:
            yield self._segment(run, start, end)

    def _find(self, token: str) -> tuple[int, int]:
        # The indentation of a run of empty elements may be longer than the reach.
        if space := _SPACE.match(self._copy, self._cursor, len(self._copy) - 1):
            self._cursor = space.end()
        found = self._copy.find(token, self._cursor, self._cursor + len(token) + _REACH)
        if found < 0:
            start, _ = self._span(self._cursor)
            return start, start
        self._cursor = found + len(token)
        return self._span(found)[0], self._span(found + len(token) - 1)[1]

    def _span(self, index: int) -> tuple[int, int]:
        """Return the place in the source of a character of the copy."""
        piece = bisect_right(self._offsets, index) - 1
        start, end = self._starts[piece], self._ends[piece]
        if self._offsets[piece + 1] - self._offsets[piece] != end - start:
            return start, end
        start += index - self._offsets[piece]
        return start, start + 1

    def _segment(self, text: str, start: int, end: int) -> Segment:
        return Segment(text, start, end, bisect_right(self._line_starts, start), self._file)
