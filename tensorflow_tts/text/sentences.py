"""Splitting text into sentences as it arrives, in time linear in its length.

No decision looks further ahead than the next line. So a text gives the same sentences whether it
comes whole or a few characters at a time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tensorflow_tts.text.english.words import is_broken_word
from tensorflow_tts.text.full_stops import ends_sentence
from tensorflow_tts.text.tables import word_set

# A longer sentence is given in parts, which bounds the work of a front end.
MAX_CHARACTERS = 2000
# How many characters on each side of a full stop may decide whether it ends a sentence.
_CONTEXT = 40
_CLOSERS = "\"'”’»)\\]」』）】》*_"
_BRACES = r"\{[^{}]*\}"
_BREAK = re.compile(
    rf"{_BRACES}"
    r"|(?P<item> )(?=\d\d?[.)] [^\W\d])"
    rf"|(?P<wide>[。！？｡।॥۔؟։።။។][。！？!?]*[”’」』）】》]*)"
    rf"|(?P<stop>(?<!\S)\.(?: \.(?!\w))+|[.!?…]+)(?P<closers>(?:[{_CLOSERS}]| »(?!\w))*)"
)
# One of each kind of word that can keep a sentence going after a stop.
_CONTINUATIONS = (" and", " Mai", " 5", " J.", " is ")
_OPEN_ITEM = re.compile(r" \d\d?(?:[.)] ?)?\Z")
_WHOLE_WORD = re.compile(r"[\W_]*[^\W_]\S* ")
_LINE = re.compile("([^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*)(\r\n|.|)", re.S)
_ITEM = re.compile(r"(?:[-*+•‣◦▪]|\d{1,3}[.)]|#{1,6})\s")
_RULE = re.compile(r"[-=*_~ ]*")
_FINISHED = re.compile(rf"[.!?…:。！？][{_CLOSERS}]*$")
# No space belongs after the hyphen of a compound, or between Chinese or Japanese lines.
_UNSPACED = re.compile("(?:[^\\W\\d]-|[\u3001\u3003-\u9fff，])$")
# The range of widths, in columns, at which prose is hard-wrapped.
_NARROWEST, _WIDEST = 30, 130
_OPEN_ENDED = word_set(
    "a an the and or but of to in on at by for with from as is are was were that than his her "
    "their my your our mr. mrs. ms. dr. st."
)
# A number after one of these is a part of the sentence, and not the number of an item.
_BEFORE_NUMBER = word_set("to of and or at by than step page chapter number level bis und oder")
_NAMES_WITH_MARK = ("Yahoo", "Jeopardy", "Wham", "Panic", "Yum")
# These are never names, so live text need not wait for the word after them.
_GREETINGS = word_set("hello hi hey sure yes no thanks ok okay great sorry welcome why what")


@dataclass(frozen=True)
class Sentence:
    """A sentence on one line. A heading or an item of a list is a paragraph by itself.

    Attributes:
        is_cut: Whether it is a part of a very long sentence, which goes on in the next.
    """

    text: str
    ends_paragraph: bool = False
    is_cut: bool = False


def split_sentences(text: str) -> Iterator[Sentence]:
    """Yield the sentences of a whole text. Pronunciations in braces are never split."""
    last = None
    for sentence in SentenceSplitter().feed(text + "\f"):
        if last:
            yield replace(last, ends_paragraph=sentence.ends_paragraph)
        last = sentence if sentence.text else None


class SentenceSplitter:
    """Joins wrapped lines, and gives each sentence as soon as no further text can change it.

    The end of a paragraph may be known only later, so it is given as a sentence with no text.
    """

    def __init__(self) -> None:
        self._paragraph = _Paragraph()
        self._previous = self._line = ""
        self._width = 0
        # Whether the current line is known to continue the paragraph, or to begin one.
        self._is_placed = self._after_return = False

    def feed(self, text: str) -> Iterator[Sentence]:
        """Take more text, which must not end inside a pair of braces."""
        if not text:
            return
        skipped = self._after_return and text[0] == "\n"
        self._after_return = text[-1] == "\r"
        text = re.sub(_BRACES, lambda match: " ".join(match[0].split()), text[skipped:])
        for match in _LINE.finditer(text):
            yield from self._extend_line(re.sub(r"\s+", " ", match[1]))
            if match[2]:
                yield from self._end_line()
            if match[2] in ("\f", "\u2029"):
                yield from self._end_line()

    def finish(self) -> Iterator[Sentence]:
        """Yield what is left, and be ready for a new text."""
        if self._line:
            yield from self._end_line()
        yield from self._paragraph.finish()
        self._previous, self._width = "", 0

    def _extend_line(self, text: str) -> Iterator[Sentence]:
        text = text.lstrip() if self._line[-1:] in ("", " ") else text
        self._line += text
        if self._is_placed:
            yield from self._paragraph.feed(text)
        elif self._can_place(self._line.strip()):
            yield from self._place()
        if len(self._line) > 4 * _WIDEST:
            # Only the ends of a long line are looked at again.
            self._line = self._line[: 2 * _WIDEST] + self._line[-2 * _WIDEST :]

    def _can_place(self, start: str) -> bool:
        """Whether the start of a line is enough to tell if it continues the one before it."""
        if _RULE.fullmatch(start):
            return False
        if not self._previous or len(start) > _WIDEST:
            return True
        widths = (max(self._width, len(start)), _WIDEST + 1)
        return " " in start and len({_is_wrapped(self._previous, start, w) for w in widths}) == 1

    def _place(self) -> Iterator[Sentence]:
        line, self._is_placed = self._line.strip(), True
        if self._previous and not _is_wrapped(self._previous, line, max(self._width, len(line))):
            yield from self._end_paragraph()
        head, tail = (
            re.search(r"\b([A-Za-z]+)-$", self._previous[-40:]),
            re.match(r"[a-z]+\b", line),
        )
        if head and tail and is_broken_word(head[1], tail[0]):
            # The space tells the front end that the hyphen is not the word's own.
            yield from self._paragraph.feed(" ")
        yield from self._paragraph.feed(self._line)

    def _end_line(self) -> Iterator[Sentence]:
        line = self._line.strip()
        if not line or (len(line) >= 3 and _RULE.fullmatch(line)):
            yield from self._end_paragraph()
            self._previous, self._width = "", 0
        else:
            if not self._is_placed:
                yield from self._place()
            yield from self._paragraph.end_line(spaced=not _UNSPACED.search(line[-2:]))
            self._previous, self._width = line, max(self._width, len(line))
        self._line, self._is_placed = "", False

    def _end_paragraph(self) -> Iterator[Sentence]:
        if self._previous:
            yield from self._paragraph.finish()
            yield Sentence("", ends_paragraph=True)


class _Paragraph:
    """The text of a paragraph, with single spaces, from the start of its unfinished sentence."""

    def __init__(self) -> None:
        self._text, self._scanned, self._in_guillemets = "", 0, False

    def feed(self, text: str, is_last: bool = False) -> Iterator[Sentence]:
        if "«" in text or "»" in text:
            self._in_guillemets = text.rfind("«") > text.rfind("»")
        text, start = self._text + text, 0
        while True:
            start += text[start : start + 1] == " "
            is_cut, end = False, self._find_end(text, start, is_last)
            if end is None:
                if len(text) - start <= MAX_CHARACTERS + 2 * _CONTEXT:
                    break
                is_cut, end = True, _part_end(text, start)
            yield Sentence(text[start:end].strip(), is_cut=is_cut)
            start = self._scanned = end
        self._text, self._scanned = text[start:], max(0, self._scanned - start)

    def end_line(self, spaced: bool) -> Iterator[Sentence]:
        self._text = self._text.rstrip()
        # At the end of a line these marks are final, so that a line from a pipe is said at once.
        is_final = self._text.endswith(("!", "?")) and not self._in_guillemets
        yield from self.finish() if is_final else self.feed(" " * spaced)

    def finish(self) -> Iterator[Sentence]:
        self._text = self._text.rstrip()
        yield from self.feed("", is_last=True)
        if self._text:
            yield Sentence(self._text)
        self._text, self._scanned, self._in_guillemets = "", 0, False

    def _find_end(self, text: str, start: int, is_last: bool) -> int | None:
        """Return where the sentence ends, or None if that is not known yet."""
        stop = start + MAX_CHARACTERS + _CONTEXT
        # A number at the very end may turn out to be that of an item.
        if not is_last and (number := _OPEN_ITEM.search(text, max(start, len(text) - 5))):
            stop = min(stop, number.start())
        for match in _BREAK.finditer(text, max(start, self._scanned), stop):
            self._scanned, end = match.start(), match.end()
            if end == len(text) or end > start + MAX_CHARACTERS:
                return None
            after = text[end : end + _CONTEXT]
            may_grow = not is_last and len(after) < _CONTEXT
            if may_grow and match["item"] and not _WHOLE_WORD.match(after.partition(" ")[2]):
                return None
            if may_grow and after[0] == " ":
                # French puts a space before its closing quotation mark.
                may_close = self._in_guillemets and after == " "
                if not may_close and all(_is_break(match, start, c) for c in _CONTINUATIONS):
                    return end
                if not _WHOLE_WORD.match(after):
                    return None
            if _is_break(match, start, after):
                return end
        self._scanned = min(stop, len(text.rstrip()))
        return None


def _is_break(match: re.Match[str], start: int, after: str) -> bool:
    if match["wide"]:
        # Japanese goes on after a quotation with the particle "to".
        return not (match[0][-1] in "」』" and after[0] in "とっ")
    before = match.string[max(start, match.start() - _CONTEXT) : match.start()]
    if match["item"]:
        return _is_next_item(match.string[start : start + 5], before, after)
    if not match["stop"]:
        return False
    if after[0] != " ":
        return match["stop"][-1] in "!?" and "\u3040" <= after[0] <= "\u9fff"
    goes_on = after.lstrip(" \"'“‘«(—–-")[:1].islower()
    if match["stop"] != ".":
        earlier, _, last = before.strip().rpartition(" ")
        # The mark may belong to a name or a title, as in "we saw Oklahoma! twice".
        is_name = last[:1].isupper() and last.lower() not in _GREETINGS
        is_name = is_name and bool(earlier or re.match(" (?:is|was|has) ", after))
        if match[0] == "!" and last in _NAMES_WITH_MARK and earlier:
            return not goes_on and ends_sentence("Inc", after)
        return not (goes_on and (is_name or match["closers"] or match["stop"][-1] in ".…"))
    if goes_on and match["closers"]:
        return False
    if re.fullmatch(r"\d{1,3}|[IVX]{2,4}", before):
        return False  # The number of an item in a list.
    return ends_sentence(before, after)


def _is_next_item(opening: str, before: str, after: str) -> bool:
    """Whether the number that `after` begins with goes on with a list that is on one line."""
    number, rest = re.split("[.)]", after, maxsplit=1)
    if number == "1":
        return before.endswith(":")
    follows = re.match(rf"{int(number) - 1}[.)] ", opening)
    is_open = before.rpartition(" ")[2].lower() in _BEFORE_NUMBER
    return bool(follows) and not is_open and ends_sentence(f"{before} {number}", rest)


def _part_end(text: str, start: int) -> int:
    window = text[start : start + MAX_CHARACTERS]
    # Spaces inside a pronunciation in braces are no place to cut.
    window = re.sub(r"\{[^{}]*(?:\}|$)", lambda match: "_" * len(match[0]), window)
    for pattern in (r".*(?:[,;:] |[，、；])", r".* "):
        if found := re.match(pattern, window, re.S):
            return start + found.end()
    return start + MAX_CHARACTERS


def _is_wrapped(line: str, following: str, width: int) -> bool:
    """Whether a line break is there only because the line was full.

    Args:
        line: The line before the break.
        following: The line after it.
        width: The longest line since the last blank one, up to and including `following`.
    """
    if re.match("#{1,6} ", line) or _ITEM.match(following):
        return False
    if line[-1] in ",;，、" or line.rpartition(" ")[2].lower() in _OPEN_ENDED:
        return True
    if following[0].islower() and not _FINISHED.search(line[-8:]):
        return True
    if width > _WIDEST:
        return False
    if "\u3040" <= line[-1] <= "\u9fff":
        return len(line) >= max(_NARROWEST / 2, 0.9 * width)
    return len(line) + 1 + len(following.partition(" ")[0]) > max(_NARROWEST, 0.85 * width)
