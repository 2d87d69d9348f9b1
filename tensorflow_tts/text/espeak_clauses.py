"""Reading a text in espeak-ng's own clauses, as Piper's and Kokoro's voices were trained.

The library gets the punctuation too, and its spaces between words are kept as it wrote them.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from tensorflow_tts.text.espeak_library import speaking
from tensorflow_tts.text.espeak_words import (
    Sounds,
    divide,
    readable,
    say_alone,
    split_items,
    split_sounds,
)
from tensorflow_tts.text.full_stops import ends_sentence
from tensorflow_tts.text.marks import GIVEN, comparison_signs, is_spoken, write_mark
from tensorflow_tts.text.tokens import TokenWriter

# A clause is cut after this many sounds, since espeak-ng drops what overruns its buffers.
_LONGEST_CLAUSE = 300
# Signs that espeak-ng reads as words, and markup that it would read too.
_READ_ALOUD, _MARKUP = "/#", "*\\"
_STOP_BEFORE_CAPITAL = re.compile(r"(?<=\w\. )[^\W\d_]")
# Of several marks such as "?!", espeak-ng takes the first.
_LAST_MARK = re.compile(r"(?:[?!]+|\.{3}|\S)$")


class SpokenWord(NamedTuple):
    """A word of the text, as espeak-ng says it in its clause.

    Attributes:
        sounds: Phonemes, stress and tones. A space divides those of a number's several words.
        given: Whether `sounds` are instead the tokens that the user chose.
        mark: The punctuation at which the clause ends, if this is its last word.
        joined: Whether the clause's next word follows with no space.
    """

    text: str
    sounds: Sounds
    given: bool = False
    mark: str = ""
    joined: bool = False


class _Item(NamedTuple):
    """A word's place in what espeak-ng reads, and what it reads there."""

    start: int
    read: str
    text: str
    given: Sounds = ()


def read_words(
    text: str, given: Iterator[tuple[str, Sounds]], language: str, writer: TokenWriter
) -> Iterator[SpokenWord]:
    """Yield the words of tidied text, and tell the writer what was left out."""
    writer.unknown += comparison_signs(text)
    for part, items in _parts(text, given, language, writer):
        part = _STOP_BEFORE_CAPITAL.sub(_continue_sentence, part)
        with speaking(language) as espeak:
            clauses = espeak.clauses(part)
        start = 0
        for ipa, end in clauses:
            inside = []
            while items and items[0].start < end:
                inside.append(items.popleft())
            words = _share_out(split_sounds(ipa), inside, language, writer)
            if words:
                words[-1] = words[-1]._replace(mark=_last_mark(part[start:end]), joined=False)
            yield from words
            start = end


def _parts(
    text: str, given: Iterator[tuple[str, Sounds]], language: str, writer: TokenWriter
) -> Iterator[tuple[str, deque[_Item]]]:
    """Yield texts that espeak-ng can read whole, each with its words."""
    part, items, size = "", deque[_Item](), 0
    for item, is_word in split_items(text):
        if item == GIVEN:
            written, tokens = next(given)
            # A stand-in keeps the clause whole, so that "a" before it is still an article.
            read = "Otto" if tokens[0].lstrip("ˈˌ")[:1] in "aeiouæɑɒɔəɛɜɪʊʌAIOQWY" else "Toto"
            word = _Item(0, read, written, tokens)
        elif is_word or item in _READ_ALOUD:
            read = readable(item, language, writer.unknown)
            word = _Item(0, read, read)
        else:
            if unicodedata.category(item)[0] != "P" or item in _MARKUP:
                write_mark(item, writer)
                item = " "
            if item == " " and part.endswith((",", ";", ":", "!", "?")):
                size = 0
            part += item
            continue
        sounds = len(say_alone(read, language))
        if size + sounds > _LONGEST_CLAUSE:
            yield part, items
            part, items, size = "", deque(), 0
        if items and part[-1:].isalnum() and (word.given or items[-1].given or len(read) > 1):
            part += " " * (item not in _READ_ALOUD)
        items.append(word._replace(start=len(part)))
        part, size = part + read, size + sounds
    yield part, items


def _continue_sentence(match: re.Match[str]) -> str:
    """Put "Dr. Fox" as "Dr. fox", since espeak-ng ends a sentence at any stop before a capital."""
    text, start = match.string, match.start()
    before, after = text[max(0, start - 42) : start - 2], text[start - 1 : start + 40]
    is_acronym = text[start + 1 : start + 2].isupper()
    return match[0] if is_acronym or ends_sentence(before, after) else match[0].lower()[0]


def _last_mark(clause: str) -> str:
    found = _LAST_MARK.search(clause[-40:].rstrip())
    mark = found[0].replace("...", "…")[0] if found else ""
    is_mark = mark and unicodedata.category(mark) in ("Po", "Pd") and mark not in "\"'-/#"
    return mark if is_mark and not is_spoken(mark) else ""


def _share_out(
    groups: list[Sounds], items: Sequence[_Item], language: str, writer: TokenWriter
) -> list[SpokenWord]:
    """Give each word of a clause its sounds. A word that has none is joined to the one before."""
    if not items:
        return []
    alone = [say_alone(item.read, language) for item in items]
    gaps, done = set(accumulate(map(len, groups))), 0
    words: list[SpokenWord] = []
    for item, share, expected in zip(items, divide(groups, alone), alone, strict=True):
        sounds: list[str] = []
        for sound in share:
            sounds += [" ", sound] if sounds and done in gaps else [sound]
            done += 1
        if item.given:
            words.append(SpokenWord(item.text, item.given, given=True))
        elif sounds:
            words.append(SpokenWord(item.text, tuple(sounds), joined=done not in gaps))
        elif not expected:
            writer.unknown += filter(is_spoken, item.text)
        elif words:
            words[-1] = words[-1]._replace(text=f"{words[-1].text} {item.text}")
    return words
