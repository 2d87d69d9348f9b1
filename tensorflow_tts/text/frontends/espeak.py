"""IPA phonemes from espeak-ng, for about a hundred languages."""

import re
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, pairwise

from tensorflow_tts.text.braces import has_ipa, is_mostly
from tensorflow_tts.text.espeak_library import speaking
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.full_stops import ends_sentence
from tensorflow_tts.text.marks import (
    GIVEN,
    PAUSES,
    comparison_signs,
    is_spoken,
    plain_dashes,
    write_mark,
)
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import TokenWriter, is_pause

Sounds = tuple[str, ...]

# espeak-ng cuts off words and clauses that overrun its buffers.
_LONGEST_WORD = 40
_LONGEST_CLAUSE = 200
_LANGUAGE_FLAG = re.compile(r"\([a-z-]+[\w-]*\)")
# Stress and tone are tokens of their own, or a small corpus would lack most stressed vowels.
_TOKEN = re.compile(r"[ˈˌ]|\d+|[^ˈˌ\d_]+")
# espeak-ng describes a letter that it cannot read ("Chinese letter") in at least this many sounds.
_DESCRIPTION = 8
# Text that cannot be a token: a quoted string, an item of a list, or a plain word.
_NO_TOKEN = re.compile(r"""^["']|[,;:]$|[A-Za-z]{4}""")


class EspeakFrontend(Frontend):
    """Transcribes a clause at a time, so that liaison and sentence stress are kept."""

    def __init__(self, settings: TextSettings) -> None:
        super().__init__(settings)
        # An absent library or an unknown language is refused now, before any work is done.
        with speaking(settings.language):
            self._language = settings.language

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        clause: list[str] = []
        size = 0
        writer.unknown += comparison_signs(text)
        for item, is_word in _items(plain_dashes(text)):
            if item == GIVEN or item in PAUSES or size + len(item) > _LONGEST_CLAUSE:
                self._write_clause(clause, writer)
                clause, size = [], 0
            if item == GIVEN:
                writer.word(*next(given))
            elif not is_word:
                write_mark(item, writer)
            elif word := self._readable(item, writer):
                clause.append(word)
                size += len(word) + 1
        self._write_clause(clause, writer)

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        def is_token(item: str) -> bool:
            return not _NO_TOKEN.search(item) and (table is None or item in table)

        return has_ipa(content) or is_mostly(content.split(), is_token)

    def _readable(self, word: str, writer: TokenWriter) -> str:
        """Return a word without the characters that espeak-ng cannot read, and report those."""
        kept = []
        for char in word:
            name = _alone(char, self._language) if char > "\u02ff" and char.isalpha() else ()
            if len(name) >= _DESCRIPTION and _contains(_alone(word, self._language), name):
                writer.unknown.append(char)
            else:
                kept.append(char)
        return "".join(kept)

    def _write_clause(self, words: list[str], writer: TokenWriter) -> None:
        if not words:
            return
        groups = _transcribe(" ".join(words), self._language)
        alone = [_alone(word, self._language) for word in words]
        for word, sounds, expected in zip(words, _divide(groups, alone), alone, strict=True):
            writer.word(word, sounds or expected)
            if not sounds and not expected:
                writer.unknown += filter(is_spoken, word)


def _items(text: str) -> Iterator[tuple[str, bool]]:
    """Yield words and single marks, each with whether it is a word."""
    start = 0
    for index in range(len(text) + 1):
        if index < len(text) and _in_word(text, index, index > start):
            if index - start == _LONGEST_WORD:
                yield text[start:index], True
                start = index
            continue
        if index > start:
            yield text[start:index], True
        if index < len(text):
            yield text[index], False
        start = index + 1


def _in_word(text: str, index: int, begun: bool) -> bool:
    char, following = text[index], text[index + 1 : index + 2]
    if is_spoken(char):
        return not ("\ud800" <= char <= "\uf8ff" or char == "\ufffd")
    if not begun:
        return char == "-" and following.isdigit()
    if char in ",:/":
        return following.isdigit() and text[index - 1].isdigit()
    if char == "." and following == " ":
        return not ends_sentence(text[max(0, index - 40) : index], text[index + 1 : index + 40])
    return char in ".'-·" and following.isalnum()


def _transcribe(text: str, language: str) -> list[Sounds]:
    """Return the tokens of each of espeak-ng's words, which may join or split the text's."""
    with speaking(language) as espeak:
        ipa = _LANGUAGE_FLAG.sub("_", espeak.transcribe(text))
    # A hyphen after a vowel only marks it as weak, as in French "le".
    ipa = re.sub("(?<=[aeiouyəɛœø])-", "", ipa)
    groups = (tuple(t for t in _TOKEN.findall(word) if not is_pause(t)) for word in ipa.split())
    return [group for group in groups if group]


@lru_cache(maxsize=20_000)
def _alone(word: str, language: str) -> Sounds:
    return tuple(token for group in _transcribe(word, language) for token in group)


def _contains(sounds: Sounds, part: Sounds) -> bool:
    return re.sub("[ˈˌ]", "", "".join(part)) in re.sub("[ˈˌ]", "", "".join(sounds))


def _divide(groups: list[Sounds], alone: list[Sounds]) -> list[Sounds]:
    """Divide a clause's tokens among its words, by matching them with each word said alone."""
    spoken = tuple(token for group in groups for token in group)
    expected = [token for word in alone for token in word]
    places = []  # Where each expected token falls in the spoken ones.
    for _, start, end, first, last in SequenceMatcher(None, expected, spoken, False).get_opcodes():
        places += [first + (last - first) * step // (end - start) for step in range(end - start)]
    places.append(len(spoken))
    gaps = set(accumulate(map(len, groups)))
    cuts = [0]
    for boundary in accumulate(map(len, alone[:-1])):
        cut = places[boundary]
        # A boundary that espeak-ng drew close by is the true one.
        near = (cut + shift for shift in (0, -1, 1) if cut + shift in gaps)
        cuts.append(max(cuts[-1], next((gap for gap in near if gap > cuts[-1]), cut)))
    return [spoken[start:end] for start, end in pairwise([*cuts, len(spoken)])]
