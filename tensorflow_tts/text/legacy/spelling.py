"""The old rules for the datasets whose symbols are letters, and for Japanese."""

import functools
import re
from collections.abc import Callable
from typing import Any

from tensorflow_tts.text.legacy import english, korean
from tensorflow_tts.text.legacy.extras import extra

# As in the old rules, no group crosses a line end, so lines after the first braces are dropped.
_BRACES = re.compile(r"([^{\n]*)\{(.+?)\}(.*)")


def _french(text: str, lost: list[str]) -> str:
    return re.sub(r"\s+", " ", text.lower())


@functools.cache
def _german_reader() -> Any:
    library = extra("german_transliterate.core", "german")
    return library.GermanTransliterate(replace={";": ",", ":": " "}, sep_abbreviation=" -- ")


def _german(text: str, lost: list[str]) -> str:
    return str(_german_reader().transliterate(text))


# Each takes text and a list that collects dropped characters. Each returned character is a symbol.
CLEANERS: dict[str, Callable[[str, list[str]], str]] = {
    "ljspeech": english.clean,
    "ljspeechu": english.clean,
    "kss": lambda text, lost: korean.clean(text.strip(), lost),
    "thorsten": _german,
    "synpaflex": _french,
}


def spell(text: str, dataset: str) -> list[str]:
    """Return the old symbols of a text with phones in braces, whether a table has them or not."""
    clean, symbols = CLEANERS[dataset], []
    while match := _BRACES.match(text):
        symbols += [*clean(match[1], []), *(f"@{phone}" for phone in match[2].split())]
        text = match[3]
    return [*symbols, *clean(text, [])] if text else symbols


def read_japanese(text: str) -> list[str]:
    """Return Open JTalk's phones, with its devoiced vowels as plain ones."""
    phones = extra("pyopenjtalk", "japanese").g2p(text).split()
    return [phone.lower() if phone in ("I", "U") else phone for phone in phones]
