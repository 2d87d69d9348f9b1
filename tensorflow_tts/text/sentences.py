"""Splitting text into sentences, in time linear in its length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from tensorflow_tts.text.english.words import is_broken_word
from tensorflow_tts.text.full_stops import ends_sentence
from tensorflow_tts.text.tables import word_set

_CLOSERS = "\"'”’»)\\]」』）】》*_"
_BRACES = r"\{[^{}]*\}"
_BREAK = re.compile(
    rf"{_BRACES}"
    r"| (?=(?P<item>\d\d?)[.)] [^\W\d])"
    rf"|(?P<wide>[。！？｡।॥۔؟։።။។][。！？!?]*[”’」』）】》]*)"
    rf"|(?P<stop>[.!?…]+(?: \.(?!\w))*)(?P<closers>(?:[{_CLOSERS}]| »(?!\w))*)"
)
_ITEM = re.compile(r"(?:[-*+•‣◦▪]|\d{1,3}[.)]|#{1,6})\s")
_RULE = re.compile(r"[-=*_~ ]{3,}")
_FINISHED = re.compile(rf"[.!?…:。！？][{_CLOSERS}]*$")
# The range of widths, in columns, at which prose is hard-wrapped.
_NARROWEST, _WIDEST = 30, 130
_OPEN_ENDED = word_set(
    "a an the and or but of to in on at by for with from as is are was were that than his her "
    "their my your our mr. mrs. ms. dr. st."
)
# A number after one of these is a part of the sentence, and not the number of an item.
_BEFORE_NUMBER = word_set("to of and or at by than step page chapter number level bis und oder")
_NAMES_WITH_MARK = ("Yahoo", "Jeopardy", "Wham", "Panic", "Yum")


@dataclass(frozen=True)
class Sentence:
    """A sentence on one line. A heading or an item of a list is a paragraph by itself."""

    text: str
    ends_paragraph: bool


def split_sentences(text: str) -> Iterator[Sentence]:
    """Yield the sentences of a text. Pronunciations in braces are never split."""
    text = re.sub(_BRACES, lambda match: " ".join(match[0].split()), text)
    for paragraph in _paragraphs(text):
        start = 0
        for match in _BREAK.finditer(paragraph):
            if match.end() < len(paragraph) and _is_break(match, start):
                yield Sentence(paragraph[start : match.end()].strip(), False)
                start = match.end()
        yield Sentence(paragraph[start:].strip(), True)


def _is_break(match: re.Match[str], start: int) -> bool:
    text, end = match.string, match.end()
    if match["wide"]:
        # Japanese goes on after a quotation with the particle "to".
        return not (text[end - 1] in "」』" and text[end] in "とっ")
    if match["item"]:
        return _is_next_item(match, start)
    if not match["stop"]:
        return False
    if text[end] != " ":
        return match["stop"][-1] in "!?" and "\u3040" <= text[end] <= "\u9fff"
    before, after = text[max(start, match.start() - 40) : match.start()], text[end : end + 40]
    goes_on = after.lstrip(" \"'“‘«(—–-")[:1].islower()
    if match["stop"] != ".":
        earlier, _, last = before.strip().rpartition(" ")
        # The mark may belong to a name or a title, as in "we saw Oklahoma! twice".
        is_name = last[:1].isupper() and (earlier or re.match(" (?:is|was|has) ", after))
        if match[0] == "!" and last in _NAMES_WITH_MARK and earlier:
            return not goes_on and ends_sentence("Inc", after)
        return not (goes_on and (is_name or match["closers"] or match["stop"][-1] in ".…"))
    if goes_on and match["closers"]:
        return False
    if match.start() - start < 5 and re.fullmatch(r" ?(?:\d{1,3}|[IVX]{2,4})", before):
        return False  # The number of an item in a list.
    return ends_sentence(before, after)


def _is_next_item(match: re.Match[str], start: int) -> bool:
    """Whether a number goes on with a list that is written on one line."""
    text, number = match.string, match["item"]
    before = text[max(start, match.start() - 40) : match.start()]
    if number == "1":
        return before.endswith(":")
    follows = re.match(rf" ?{int(number) - 1}[.)] ", text[start : start + 6])
    after = text[match.end("item") + 1 : match.end("item") + 40]
    is_open = before.rpartition(" ")[2].lower() in _BEFORE_NUMBER
    return bool(follows) and not is_open and ends_sentence(f"{before} {number}", after)


def _paragraphs(text: str) -> Iterator[str]:
    """Yield each paragraph on one line, whether or not it was wrapped."""
    block: list[str] = []
    for line in [*text.replace("\u2029", "\n\n").replace("\f", "\n\n").splitlines(), ""]:
        if line.strip() and not _RULE.fullmatch(line):
            block.append(" ".join(line.split()))
        elif block:
            width, start = max(map(len, block)), 0
            for index in range(1, len(block) + 1):
                if index == len(block) or not _is_wrapped(block[index - 1], block[index], width):
                    yield _join(block[start:index])
                    start = index
            block = []


def _is_wrapped(line: str, following: str, width: int) -> bool:
    """Whether a line break is there only because the line was full."""
    if re.match("#{1,6} ", line) or _ITEM.match(following):
        return False
    if line[-1] in ",;，、" or line.rpartition(" ")[2].lower() in _OPEN_ENDED:
        return True
    finished = _FINISHED.search(line[-8:])
    if following[0].islower() and not finished:
        return True
    if "\u3040" <= line[-1] <= "\u9fff":
        return len(line) >= max(_NARROWEST / 2, 0.9 * width)
    full = len(line) + 1 + len(following.partition(" ")[0]) > 0.85 * width
    return full and _NARROWEST <= width <= _WIDEST


def _join(lines: list[str]) -> str:
    parts: list[str] = []
    for line, following in pairwise([*lines, ""]):
        head, tail = re.search(r"\b([A-Za-z]+)-$", line[-40:]), re.match(r"[a-z]+\b", following)
        if head and tail and is_broken_word(head[1], tail[0]):
            # The space tells the front end that the hyphen is not the word's own.
            parts += line, " "
            continue
        # No space belongs after the hyphen of a compound, or between Chinese or Japanese lines.
        parts += line, "" if re.search("(?:[^\\W\\d]-|[\u3001-\u9fff，])$", line[-2:]) else " "
    return "".join(parts).strip()
