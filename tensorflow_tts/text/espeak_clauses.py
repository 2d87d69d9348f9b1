"""Reading a text in espeak-ng's own clauses, as Piper's and Kokoro's voices were trained.

The library gets the punctuation too, and its spaces between words are kept as it wrote them.
"""

import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from tensorflow_tts.text.espeak_library import speaking
from tensorflow_tts.text.espeak_words import (
    Sounds,
    align_words,
    readable,
    say_alone,
    split_items,
    split_sounds,
)
from tensorflow_tts.text.full_stops import is_full_stop
from tensorflow_tts.text.ipa import ALL_VOWELS
from tensorflow_tts.text.marks import GIVEN, PAUSES, comparison_signs, is_spoken, write_mark
from tensorflow_tts.text.tokens import TokenWriter

# A clause is cut after this many sounds, since espeak-ng drops what overruns its buffers.
_LONGEST_CLAUSE = 300
# Signs that espeak-ng reads as words, and markup that it would read too.
_READ_ALOUD, _MARKUP = "/#", "*\\"
_AFTER_NUMBER = re.compile(r"(?<=\d\. )[^\W\d_]")
_LAST_MARKS = re.compile(f"[{''.join(mark for mark in PAUSES if mark not in '()[]')}¿¡፥፦]+$")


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
    given: Sounds


def read_words(
    text: str, given: Iterator[tuple[str, Sounds]], language: str, writer: TokenWriter
) -> Iterator[SpokenWord]:
    """Yield the words of tidied text, and tell the writer what was left out."""
    writer.unknown += comparison_signs(text)
    for part, items in _parts(text, given, language, writer):
        part = _AFTER_NUMBER.sub(_keep_ordinal, part)
        with speaking(language) as espeak:
            clauses = espeak.clauses(part)
        start = 0
        for ipa, end in clauses:
            inside = []
            while items and items[0].start < end:
                inside.append(items.popleft())
            words = _align_clause(ipa, inside, language, writer)
            if words:
                words[-1] = words[-1]._replace(mark=_last_mark(part, start, end), joined=False)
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
            read = "Otto" if "".join(tokens).lstrip("ˈˌ")[:1] in ALL_VOWELS else "Toto"
        elif is_word or item in _READ_ALOUD:
            read = written = readable(item, language, writer.unknown)
            tokens = ()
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
        if part and is_spoken(part[-1]) and item not in _READ_ALOUD:
            part += " "
        items.append(_Item(len(part), read, written, tokens))
        part, size = part + read, size + sounds
    yield part, items


def _keep_ordinal(match: re.Match[str]) -> str:
    """Put "am 3. Mai" as "am 3. mai", in which espeak-ng reads the number as an ordinal."""
    return match[0] if is_full_stop(match.string, match.start() - 2) else match[0].lower()[0]


def _last_mark(text: str, start: int, end: int) -> str:
    """Return the punctuation at which a clause ends, unless it is an abbreviation's dot."""
    found = _LAST_MARKS.search(text[start:end].rstrip()[-40:])
    marks = found[0].replace("...", "…") if found else ""
    # espeak-ng ends a clause at any dot before a capital.
    if marks == "." and not is_full_stop(text, text.rindex(".", start, end)):
        return ""
    # Of several, such as "?!", espeak-ng takes the first.
    return marks[:1]


def _align_clause(
    ipa: str, items: Sequence[_Item], language: str, writer: TokenWriter
) -> list[SpokenWord]:
    """Give each word of a clause its sounds."""
    if not items:
        return []
    groups, alone = split_sounds(ipa), [say_alone(item.read, language) for item in items]
    of_letters = (word for word, item in zip(alone, items, strict=True) if item.read.isalpha())
    if 2 * sum(map(len, groups)) < sum(map(len, of_letters)):
        # espeak-ng has skipped words, as it does in a long run of one letter.
        groups = [word for word in alone if word]
    aligned = [group for group in groups if group]
    # espeak-ng joins some short words and splits numbers. Otherwise its words are the text's.
    if len(aligned) != len(items) or not all(item.read.isalpha() for item in items):
        aligned = align_words(groups, alone)
    # How many spaces come before each sound. A clause may open with one, or have two in a row.
    spaces, done = Counter(accumulate(map(len, groups[:-1]))), 0
    words: list[SpokenWord] = []
    for item, own, expected in zip(items, aligned, alone, strict=True):
        sounds: list[str] = []
        for sound in own:
            sounds += [*" " * spaces[done], sound]
            done += 1
        joined = bool(own) and not spaces[done]
        # The first of the spaces after a word is the ordinary one between two words.
        spaces[done] -= bool(own) and not joined
        if item.given:
            words.append(SpokenWord(item.text, item.given, given=True))
        elif sounds or expected:
            words.append(SpokenWord(item.text, tuple(sounds) or expected, joined=joined))
        else:
            writer.unknown += filter(is_spoken, item.text)
    return words
