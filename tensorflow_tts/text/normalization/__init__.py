"""English text normalisation: numbers, abbreviations and symbols written out as words."""

import re

from tensorflow_tts.text.braces import is_mostly, resembles_arpabet, strip_braces
from tensorflow_tts.text.marks import GIVEN, SPELLED, tidy
from tensorflow_tts.text.normalization import (
    abbreviations,
    amounts,
    dates,
    numerals,
    roman,
    signs,
    web,
)
from tensorflow_tts.text.normalization.characters import simplify

# More specific rules run first. Stages marked True are skipped if the text has no digit, so that
# most sentences never have to compile their patterns.
_STAGES = (
    (web.RULES, False),
    (signs.EARLY_RULES + dates.NAME_RULES + abbreviations.EARLY_RULES + roman.RULES, False),
    (numerals.EARLY_RULES + numerals.DIMENSION_RULES + amounts.MONEY_RULES + dates.RULES, True),
    (amounts.RULES + numerals.RULES + numerals.LAST_RULES, True),
    (dates.LATE_RULES + amounts.LATE_RULES + abbreviations.RULES + signs.RULES, False),
)


def normalize(text: str) -> str:
    """Write out the numbers, abbreviations and symbols of English text as words.

    Letters that are said by name come out as single capitals, accents are dropped, and the result
    is one line. Pronunciations in braces and other scripts are left as they are.
    """
    parts = re.split(r"(\{[^{}]*\})", strip_braces(text, _is_pronunciation))
    inline = iter(parts[1::2])
    spoken = expand(GIVEN.join(tidy(part, []) for part in parts[::2]), [])
    return re.sub(GIVEN, lambda _: next(inline), spoken.replace(SPELLED, ""))


def _is_pronunciation(content: str, position: int) -> bool:
    is_letters = is_mostly(content.split(), lambda item: len(item) == 1 and item.isalpha())
    return is_letters or resembles_arpabet(content)


def expand(text: str, removed: list[str], *, keep_accents: bool = False) -> str:
    """Normalise tidied text for a front end, with `SPELLED` after each spelled letter."""
    text = " ".join(simplify(text, removed, keep_accents).split())
    has_digits = re.search(r"\d", text)
    for rules, needs_digits in _STAGES:
        if has_digits or not needs_digits:
            for rule in rules:
                text = rule.apply(text)
    return signs.clean_up(text, removed)
