"""What Piper's and Kokoro's front ends share: each code point is a token, and users write IPA."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.braces import is_mostly, resembles_arpabet
from tensorflow_tts.text.english.arpabet import PHONES
from tensorflow_tts.text.espeak_clauses import SpokenWord, read_words
from tensorflow_tts.text.frontends.base import Frontend, Given, attach_possessives
from tensorflow_tts.text.frontends.phonemes import has_ipa_words
from tensorflow_tts.text.ipa import has_ipa, s_ending, standard_ipa, stress_before_vowel
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.text.tokens import SPACE, SPECIALS, Pronunciation, TokenWriter, Word

_WRAPPED = re.compile(r"/[^/]+/")
# espeak-ng marks a retroflex sound with a dot in these languages. Elsewhere it divides syllables.
_DOTTED_LANGUAGES = ("cmn", "hi", "ur", "mr", "ne", "bn", "pa", "gu")


class CodePointFrontend(Frontend):
    """A word's phonemes may have a `SPACE` among them, as a number of several words does."""

    writes_padding = True

    def encode(self, words: Iterable[Word], table: SymbolTable) -> tuple[Pronunciation, list[int]]:
        """Count a space inside a word as a part of the phoneme before it."""
        spoken, ids = super().encode(words, table)
        return replace(spoken, words=tuple(map(_without_spaces, spoken.words))), ids

    def is_optional(self, token: str) -> bool:
        """Anything but a letter only refines a sound, as a tone, an accent or a hyphen does."""
        return token == SPACE or unicodedata.category(token[0]) not in ("Ll", "Lu", "Lo")

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        items = content.split()
        is_spelled = len(items) > 1 and is_mostly(items, lambda i: len(i) == 1 and i.isalpha())
        is_ipa = has_ipa(content) or _WRAPPED.fullmatch(content.strip()) is not None
        return is_spelled or is_ipa or resembles_arpabet(content) or has_ipa_words(content)

    def _checked(self, spelling: str, where: str) -> tuple[str, ...]:
        if self.settings.base_language in _DOTTED_LANGUAGES:
            spelling = spelling.replace(" .", ".")
        return super()._checked(spelling, where)

    def _read_ipa(self, spelling: str, where: str) -> str:
        """Return IPA as espeak-ng would write it, with spaces only between words."""
        ipa = standard_ipa(spelling)
        ipa = (" " if has_ipa_words(ipa) else "").join(ipa.split())
        if self.settings.base_language not in _DOTTED_LANGUAGES:
            ipa = ipa.replace(".", "")
        if self.settings.is_english:
            ipa = ipa.replace("r", "ɹ").replace("ɝ", "ɜɹ").replace("ɫ", "l")
        if all(map(self.is_optional, ipa)):
            raise TextError(f"{where} has no sounds. Write it in IPA, as in {{həˈləʊ}}.")
        return stress_before_vowel(unicodedata.normalize("NFD", ipa))

    def _read_words(
        self, text: str, given: Iterator[Given], writer: TokenWriter
    ) -> Iterator[SpokenWord]:
        """Yield the words as espeak-ng says them, or as the user gave them."""
        if self.settings.is_english:
            text, given = attach_possessives(text, given, s_ending)
        return read_words(text, given, self.settings.language, writer)


def is_arpabet(spelling: str) -> bool:
    """Whether a pronunciation is meant as ARPAbet and not as IPA, even if it has mistakes."""
    has_stress = any(item in PHONES and item[-1].isdigit() for item in spelling.upper().split())
    return spelling.isascii() and (spelling.isupper() or has_stress)


def _without_spaces(word: Word) -> Word:
    kept = [index for index, token in enumerate(word.phonemes) if token not in SPECIALS]
    return word._replace(
        phonemes=tuple(word.phonemes[index] for index in kept),
        edges=(*(word.edges[index] for index in kept), word.end),
    )
