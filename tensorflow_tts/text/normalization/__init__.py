"""Text normalisation: numbers, abbreviations and symbols written out as words.

The modules here hold the English rules, and `languages` holds those of other languages.
"""

import re

from tensorflow_tts.core.errors import SettingsError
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

# More specific rules run first. A stage runs only if the text matches the trigger beside it, so
# that most sentences never have to compile its patterns.
_STAGES = (
    (web.RULES, r"[.@#]\w|://"),
    (prose.RULES, "-|[A-Z]{2}"),
    (dates.EARLY_RULES, r"\d"),
    (signs.EARLY_RULES, "[<>!*^#~/]"),
    (dates.NAME_RULES + abbreviations.EARLY_RULES + roman.RULES, ""),
    (numerals.FIRST_RULES + codes.EARLY_RULES + numerals.SIGN_RULES, r"\d"),
    (amounts.EARLY_RULES + dates.RULES, r"\d"),
    (amounts.RULES + codes.RULES + numerals.RULES, r"\d"),
    (dates.LATE_RULES + amounts.LATE_RULES + abbreviations.RULES, ""),
    (signs.RULES, f"[^A-Za-z .,;:!?'\"(){SPELLED}-]"),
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

    Raises:
        SettingsError: The language is not such a code.
    """
    if not re.fullmatch(r"\s*[A-Za-z]{2,3}(?:[-_][\w-]+)?\s*", language):
        raise SettingsError(f"{language!r:.60} is no language code. Give one such as de or en-GB.")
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
    is_british = re.search(r"\d", text) and not _AMERICAN.fullmatch(settings.language_code)
    if is_british:
        text = british.day_first.apply(text)
    for rules, trigger in _STAGES:
        if re.search(trigger, text):
            for rule in rules:
                text = rule.apply(text)
    return signs.clean_up(british.add_and(text) if is_british else text, removed)
