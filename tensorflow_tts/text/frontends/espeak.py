"""IPA phonemes from espeak-ng, for about a hundred languages."""

import re
from collections.abc import Container, Iterator

from tensorflow_tts.text.braces import is_mostly
from tensorflow_tts.text.espeak_library import check_language
from tensorflow_tts.text.espeak_words import (
    align_words,
    readable,
    say_alone,
    split_items,
    transcribe,
)
from tensorflow_tts.text.frontends.base import Frontend, Given, attach_possessives
from tensorflow_tts.text.frontends.espeak_text import normalize_for_espeak
from tensorflow_tts.text.ipa import has_ipa, s_ending
from tensorflow_tts.text.marks import (
    GIVEN,
    PAUSES,
    comparison_signs,
    is_spoken,
    plain_dashes,
    write_mark,
)
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import TokenWriter

# espeak-ng cuts off a clause that overruns its buffers.
_LONGEST_CLAUSE = 200
# Text that cannot be a token: a quoted string, an item of a list, or a plain word.
_NO_TOKEN = re.compile(r"""^["']|[,;:]$|[A-Za-z]{4}""")


class EspeakFrontend(Frontend):
    """Transcribes a clause at a time, so that liaison and sentence stress are kept."""

    def __init__(self, settings: TextSettings) -> None:
        super().__init__(settings)
        check_language(settings.language)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        letter_a = say_alone("A", self.settings.language)
        text, given = normalize_for_espeak(text, given, self.settings, writer.removed, letter_a)
        if self.settings.is_english:
            text, given = attach_possessives(text, given, s_ending)
        writer.unknown += comparison_signs(text)
        clause: list[str] = []
        size = 0
        for item, is_word in split_items(plain_dashes(text)):
            if item == GIVEN or item in PAUSES or size + len(item) > _LONGEST_CLAUSE:
                self._write_clause(clause, writer)
                clause, size = [], 0
            if item == GIVEN:
                writer.word(*next(given))
            elif not is_word:
                write_mark(item, writer)
            elif word := readable(item, self.settings.language, writer.unknown):
                clause.append(word)
                size += len(word) + 1
        self._write_clause(clause, writer)

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        def is_token(item: str) -> bool:
            return not _NO_TOKEN.search(item) and (table is None or item in table)

        return has_ipa(content) or is_mostly(content.split(), is_token)

    def _write_clause(self, words: list[str], writer: TokenWriter) -> None:
        if not words:
            return
        groups = transcribe(" ".join(words), self.settings.language)
        alone = [say_alone(word, self.settings.language) for word in words]
        for word, sounds, expected in zip(words, align_words(groups, alone), alone, strict=True):
            writer.word(word, sounds or expected)
            if not sounds and not expected:
                writer.unknown += filter(is_spoken, word)
