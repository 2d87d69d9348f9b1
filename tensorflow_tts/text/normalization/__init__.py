"""Text normalisation: numbers, abbreviations and symbols written out as words.

The modules here hold the English rules, and `languages` holds those of other languages.
"""

import re

from tensorflow_tts.text.braces import is_mostly, resembles_arpabet, strip_braces
from tensorflow_tts.text.marks import GIVEN, SPELLED, tidy
from tensorflow_tts.text.markup import strip_markup
from tensorflow_tts.text.normalization import (
    abbreviations,
    amounts,
    british,
    codes,
    dates,
    numerals,
    prose,
    roman,
    signs,
    web,
)
from tensorflow_tts.text.normalization.characters import simplify
from tensorflow_tts.text.settings import TextSettings

# More specific rules run first. Stages marked True are skipped if the text has no digit, so that
# most sentences never have to compile their patterns.
_STAGES = (
    (web.RULES + prose.RULES, False),
    (dates.EARLY_RULES, True),
    (signs.EARLY_RULES + dates.NAME_RULES + abbreviations.EARLY_RULES + roman.RULES, False),
    (numerals.FIRST_RULES + codes.EARLY_RULES + numerals.SIGN_RULES, True),
    (numerals.DIMENSION_RULES + amounts.EARLY_RULES + dates.RULES, True),
    (amounts.RULES + codes.RULES + numerals.RULES + numerals.LAST_RULES, True),
    (dates.LATE_RULES + amounts.LATE_RULES + abbreviations.RULES + signs.RULES, False),
)
# The kinds of English that write the month first, and say no "and" after hundreds.
_AMERICAN = re.compile(r"en(?:-(?:us|ca|ph)\b.*)?")


def normalize(text: str, language: str = "en") -> str:
    """Write out the numbers, abbreviations and symbols of a text as words.

    The result is one line, without tags or link targets. Pronunciations in braces are left as they
    are, and so is whatever the language has no rules for. In English, letters that are said by name
    come out as single capitals, and accents are dropped.

    Args:
        text: Any text.
        language: A code such as `en`, `en-GB` or `de`.
    """
    parts = re.split(r"(\{[^{}]*\})", strip_braces(text, _is_pronunciation))
    inline = iter(parts[1::2])
    plain = GIVEN.join(tidy(strip_markup(part), []) for part in parts[::2])
    spoken = expand(plain, [], language=language)
    return re.sub(GIVEN, lambda _: next(inline), spoken.replace(SPELLED, ""))


def _is_pronunciation(content: str, position: int) -> bool:
    is_letters = is_mostly(content.split(), lambda item: len(item) == 1 and item.isalpha())
    return is_letters or resembles_arpabet(content)


def expand(
    text: str, removed: list[str], *, language: str = "en", keep_accents: bool = False
) -> str:
    """Normalise tidied text for a front end, with `SPELLED` after each spelled English letter."""
    settings = TextSettings(language=language)
    if not settings.is_english:
        from tensorflow_tts.text.normalization.languages import expand_language

        return expand_language(text, settings.language_code)
    text = " ".join(simplify(text, removed, keep_accents).split())
    has_digits = re.search(r"\d", text)
    is_british = has_digits and not _AMERICAN.fullmatch(settings.language_code)
    if is_british:
        text = british.day_first.apply(text)
    for rules, needs_digits in _STAGES:
        if has_digits or not needs_digits:
            for rule in rules:
                text = rule.apply(text)
    return signs.clean_up(british.add_and(text) if is_british else text, removed)
