"""American English as stressed ARPAbet."""

import re
from collections.abc import Container, Iterator

from tensorflow_tts.core.errors import SettingsError, TextError
from tensorflow_tts.text.braces import resembles_arpabet
from tensorflow_tts.text.english import arpabet
from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.homographs import say_homograph
from tensorflow_tts.text.english.words import add_s, derive, say_letters, say_word
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.marks import GIVEN, SPELLED, plain_dashes, write_mark
from tensorflow_tts.text.normalization import expand
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS, TokenWriter

_ITEM = re.compile(
    rf"[A-Za-z]{SPELLED}(?:'[sS]\b)?|{GIVEN}(?:'[sS]\b)?|[A-Za-z]+(?:['-][A-Za-z]+(?!{SPELLED}))*|\S"
)


class EnglishFrontend(Frontend):
    """Normalises text, then takes each word from the lexicon, CMUdict or a guess."""

    symbols = SPECIALS + PUNCTUATION + arpabet.PHONES

    def __init__(self, settings: TextSettings) -> None:
        if not settings.is_english:
            raise SettingsError(
                f"text.frontend is 'english', but the language is {settings.language!r}. "
                "Use --set text.frontend=espeak or --set text.frontend=characters."
            )
        super().__init__(settings)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        items = list(self.items(text, writer.removed))
        for index, item in enumerate(items):
            if item[0] == GIVEN:
                word, tokens = next(given)
                writer.word(word + item[1:], add_s(tokens) if item[1:] and tokens else tokens)
            elif SPELLED in item:
                tokens = say_letters(item[0])
                writer.word(item.replace(SPELLED, ""), add_s(tokens) if item[2:] else tokens)
            elif item.isascii() and item[0].isalpha():
                writer.word(item, self._say(items, index))
            else:
                write_mark(item, writer)

    def items(self, text: str, removed: list[str]) -> Iterator[str]:
        """Yield normalised words and single marks. A compound known as a whole stays whole."""
        for item in _ITEM.findall(plain_dashes(expand(text, removed))):
            if "-" in item[1:] and not (self._lexicon.get(item) or look_up(item.lower())):
                yield from item.split("-")
            else:
                yield item

    def _say(self, items: list[str], index: int) -> tuple[str, ...]:
        word = items[index]
        lower = word.lower()
        phones = self._lexicon.get(word)
        if not phones and self.settings.lexicon and not look_up(lower):
            phones = derive(lower, self._lexicon.get)
        return phones or say_homograph(items, index) or say_word(word)

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        return resembles_arpabet(content)

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        phones = tuple(spelling.upper().split())
        for phone in phones:
            if phone not in arpabet.PHONES:
                raise TextError(f"{where} holds {phone[:20]!r}, {arpabet.explain(phone)}")
        return phones
