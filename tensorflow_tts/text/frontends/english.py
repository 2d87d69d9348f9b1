"""American English as stressed ARPAbet."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile

from tensorflow_tts.core.errors import SettingsError, TextError
from tensorflow_tts.text.braces import resembles_arpabet
from tensorflow_tts.text.english import arpabet
from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.homographs import is_homograph, say_homograph
from tensorflow_tts.text.english.words import add_s, derive, say_letters, say_word
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.marks import GIVEN, PAUSES, SPELLED, plain_dashes, write_mark
from tensorflow_tts.text.normalization import expand
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS, TokenWriter

_ITEM = re.compile(
    rf"[A-Za-z]{SPELLED}(?:'[sS]\b)?|{GIVEN}(?:'[sS]\b)?|[A-Za-z]+(?:['-][A-Za-z]+(?!{SPELLED}))*|\S"
)
# How many words on each side may decide a homograph.
_REACH = 8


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
        items = list(self._items(plain_dashes(expand(text, writer.removed))))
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

    def _items(self, text: str) -> Iterator[str]:
        """Yield words and single marks. A compound stays whole if it is known as a whole."""
        for item in _ITEM.findall(text):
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
        if not phones and is_homograph(lower):
            before = _clause(reversed(items[max(0, index - _REACH) : index]))
            phones = say_homograph(lower, before, _clause(items[index + 1 : index + 1 + _REACH]))
        return phones or say_word(word)

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        return resembles_arpabet(content)

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        phones = tuple(spelling.upper().split())
        for phone in phones:
            if phone not in arpabet.PHONES:
                raise TextError(f"{where} holds {phone[:20]!r}, {arpabet.explain(phone)}")
        return phones


def _clause(items: Iterable[str]) -> list[str]:
    """Return the items up to the first pause in lower case, without quotes."""
    clause = takewhile(lambda item: item not in PAUSES, items)
    return [item.lower() for item in clause if item not in ("'", '"')]
