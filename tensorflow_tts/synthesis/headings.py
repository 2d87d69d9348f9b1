"""Headings that are numbered I, V or X, which only their place tells from a word or a letter."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tensorflow_tts.synthesis.sentence_reading import CharacterSource, SourcedSentence
from tensorflow_tts.text.documents.segments import PARAGRAPH_PAUSE, Segment

_Item = SourcedSentence | Segment

_DIGITS = {"I": "1", "V": "5", "X": "10"}
_LETTER = re.compile(r"(?:#{1,6} )?([A-Z])(?:\.?|(?P<title>[.:] .+))")


def number_headings(items: Iterable[_Item]) -> Iterator[_Item]:
    """Pass on sentences and pauses, with digits in place of a heading's one-letter numeral.

    A heading opens a chapter, or is a paragraph by itself with text after it. Once another letter
    has stood so, as in an index, these are letters too.
    """
    held: list[_Item] = []
    numbered: SourcedSentence | None = None
    opens_paragraph, is_lettered = True, False
    for item in items:
        if isinstance(item, Segment) or not item.text:
            is_break = isinstance(item, Segment) and item.is_break
            opens_paragraph |= not is_break and (item.pause or 0.0) >= PARAGRAPH_PAUSE
            if held:
                held.append(item)
            else:
                yield item
            continue
        if numbered and opens_paragraph and len(item.text.rstrip(".")) > 1:
            held[0] = numbered
        yield from held
        held, numbered = [], None
        found = _LETTER.fullmatch(item.text) if opens_paragraph and not is_lettered else None
        opens_chapter = any(mark.chapter for _, mark in item.marks)
        opens_paragraph = False
        if not found or (found["title"] and not opens_chapter):
            yield item
        elif found[1] not in _DIGITS:
            is_lettered = found[1] not in "LC"
            yield item
        elif opens_chapter:
            yield _with_digits(item, found.start(1))
        else:
            held, numbered = [item], _with_digits(item, found.start(1))
    yield from held


def _with_digits(sentence: SourcedSentence, at: int) -> SourcedSentence:
    letter, segment, position = sentence.sources[at]
    if segment.written is not None:
        return sentence  # SSML has said how it is read.
    digits, (start, end) = _DIGITS[letter], segment.span(position)
    number = replace(segment, text=digits, written=letter, start=start, end=end)
    sources = [CharacterSource(digit, number, index) for index, digit in enumerate(digits)]
    return sentence._replace(
        text=sentence.text[:at] + digits + sentence.text[at + 1 :],
        sources=[*sentence.sources[:at], *sources, *sentence.sources[at + 1 :]],
        marks=[(index + (len(digits) - 1) * (index > at), mark) for index, mark in sentence.marks],
    )
