"""From segments to sentences in which each character knows the segment that it came from."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tensorflow_tts.text.documents.segments import PARAGRAPH_PAUSE, SENTENCE_PAUSE, Segment
from tensorflow_tts.text.sentences import Sentence, SentenceSplitter

# Braces are judged once they are closed and the next character has come, or after this many more.
_LONGEST_BRACES = 500
_UNSETTLED_BRACES = re.compile(r"\{[^{}]*\}?\Z|\}\Z")

# Takes a text, and a function that gives the segment at a position in it.
StripBraces = Callable[[str, Callable[[int], Segment]], str]


class CharacterSource(NamedTuple):
    """A character that is read, or none for a mark, and its position in its segment."""

    char: str
    segment: Segment
    position: int


class SourcedSentence(NamedTuple):
    """A sentence, which has no text if it only stands for the end of a paragraph.

    Attributes:
        sources: One for each character. A space has that of the character before it.
        marks: The marks and chapters in it, each with the index of the character that follows.
        pause: The seconds of silence after it.
    """

    text: str
    sources: list[CharacterSource]
    marks: list[tuple[int, Segment]]
    pause: float


class SentenceReader:
    """Takes segments one at a time, and gives each sentence as soon as it is complete."""

    def __init__(self, strip_braces: StripBraces) -> None:
        self._strip_braces, self._splitter = strip_braces, SentenceSplitter()
        self._sources: deque[CharacterSource] = deque()
        self._held = self._last_char = ""

    def feed(self, segment: Segment, text: str) -> Iterator[SourcedSentence]:
        """Take a segment, and the text that is read for it."""
        if segment.mark is not None or segment.chapter is not None:
            self._sources.append(CharacterSource("", segment, 0))
        self._sources.extend(
            CharacterSource(char, segment, index)
            for index, char in enumerate(text)
            if not char.isspace()
        )
        self._held += text
        found = _UNSETTLED_BRACES.search(self._held)
        waits = found and (found[0][-1] == "}" or len(found[0]) <= _LONGEST_BRACES)
        yield from self._release(found.start() if found and waits else len(self._held))

    def finish(self) -> Iterator[SourcedSentence]:
        """End the sentence. The last result has the marks that no word has followed."""
        yield from self._release(len(self._held))
        yield from self._with_sources(self._splitter.finish())
        yield SourcedSentence("", [], [(0, s.segment) for s in self._sources if not s.char], 0.0)
        self._sources.clear()
        self._last_char = ""

    def _release(self, length: int) -> Iterator[SourcedSentence]:
        text = self._held[:length]
        if "{" in text or "}" in text:
            # Braces that part two words leave a space, so the letter before them matters.
            left = self._last_char if self._last_char.isalnum() else " "
            text = self._strip_braces(left + text, lambda at: self._held_segment(at - 1))[1:]
        self._held, self._last_char = self._held[length:], text[-1:] or self._last_char
        yield from self._with_sources(self._splitter.feed(text))

    def _held_segment(self, position: int) -> Segment:
        return self._sources[-len("".join(self._held[position:].split()))].segment

    def _with_sources(self, sentences: Iterable[Sentence]) -> Iterator[SourcedSentence]:
        # The splitter only changes spacing, and leaves out rules and braces.
        for sentence in sentences:
            sources: list[CharacterSource] = []
            marks = []
            for char in sentence.text:
                if char == " ":
                    sources.append(sources[-1])
                    continue
                while (source := self._sources.popleft()).char != char:
                    if not source.char:
                        marks.append((len(sources), source.segment))
                sources.append(source)
            pause = PARAGRAPH_PAUSE if sentence.ends_paragraph else SENTENCE_PAUSE
            yield SourcedSentence(sentence.text, sources, marks, 0.0 if sentence.is_cut else pause)
