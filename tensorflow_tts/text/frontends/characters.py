"""Letters as tokens, for any script."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import groupby

from tensorflow_tts.text.frontends.base import Frontend, Given, attach_possessives
from tensorflow_tts.text.marks import (
    GIVEN,
    SPELLED,
    comparison_signs,
    compose,
    is_letter,
    plain_dashes,
    write_mark,
)
from tensorflow_tts.text.normalization import expand
from tensorflow_tts.text.tokens import TokenWriter

# Hangul has 11,172 syllables but only 67 jamo. The other ranges hold ligatures, positional forms
# and full-width or half-width forms of ordinary letters.
_HANGUL = re.compile("[\uac00-\ud7a3]+")
_VARIANTS = re.compile("[\ufb00-\ufdcf\ufe70-\ufefc\uff21-\uff5a\uff66-\uff9f]+")
_DOTLESS = str.maketrans("Iİ", "ıi")


class CharactersFrontend(Frontend):
    """Gives a token for each lower-case letter, combining mark and inner apostrophe."""

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        text = expand(text, writer.removed, language=self.settings.language, keep_accents=True)
        text = text.replace(SPELLED, "")
        if self.settings.is_english:
            text, given = attach_possessives(text, given, lambda _: "'s")
        writer.unknown += comparison_signs(text)
        for in_word, group in groupby(plain_dashes(text), lambda c: is_letter(c) or c == "'"):
            run = "".join(group)
            if in_word:
                word = run.strip("'")
                writer.word(word, self._lexicon.get(word) or self._letters(word))
                continue
            for char in run:
                if char == GIVEN:
                    writer.word(*next(given))
                else:
                    write_mark(char, writer)

    def _reads_language(self) -> bool:
        # English is the default, so it is also stored when the user named no language.
        return not self.settings.is_english

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        letters = "".join(content.split()).replace("'", "")
        return bool(letters) and all(map(is_letter, letters))

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        return tuple(c for c in self._letters(spelling) if is_letter(c) or c == "'")

    def _letters(self, word: str) -> str:
        word = _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
        if self.settings.base_language in ("tr", "az"):
            word = word.translate(_DOTLESS)
        word = compose(word.lower().replace(" ", ""))
        return _HANGUL.sub(lambda match: unicodedata.normalize("NFD", match[0]), word)
