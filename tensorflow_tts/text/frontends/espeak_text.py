"""Preparing text for espeak-ng, which reads plain numbers itself but little else."""

import re
from collections.abc import Iterator

from tensorflow_tts.text.espeak_words import Sounds, say_alone
from tensorflow_tts.text.frontends.base import Given
from tensorflow_tts.text.marks import GIVEN, SPELLED, plain_dashes
from tensorflow_tts.text.normalization import expand
from tensorflow_tts.text.normalization.languages import has_table, say_minus
from tensorflow_tts.text.settings import TextSettings

_GIVEN_OR_A = re.compile(f"{GIVEN}|[Aa]{SPELLED}(?!')")


def normalize_for_espeak(
    text: str, given: Iterator[Given], settings: TextSettings, removed: list[str], letter_a: Sounds
) -> tuple[str, Iterator[Given]]:
    """Write out whatever we read better than espeak-ng does.

    Args:
        text: Tidied text.
        given: The word for each `GIVEN` in it.
        settings: The front end's.
        removed: Gets the silent marks that are dropped.
        letter_a: The tokens of the English letter, which espeak-ng would take for the article.

    Returns:
        The new text, and the word for each `GIVEN` in that.
    """
    code = settings.language_code
    if settings.is_english:
        text = plain_dashes(expand(text, removed, language=code, keep_accents=True))
        found = _GIVEN_OR_A.findall(text)
        words = [next(given) if item == GIVEN else Given(item[0], letter_a) for item in found]
        return _GIVEN_OR_A.sub(GIVEN, text).replace(SPELLED, ""), iter(words)
    if has_table(code):
        return expand(text, removed, language=code), given
    # Elsewhere espeak-ng's numbers have more grammar than CLDR's, and it cannot read kanji.
    return mend_minus(text, settings, with_number=settings.base_language != "ja"), given


def mend_minus(text: str, settings: TextSettings, with_number: bool = False) -> str:
    """Write out the minus signs that espeak-ng would drop, or read as a dash or in English."""
    code = settings.language_code
    text = re.sub(r"(?<!\w)−(?=\d)|(?<!\S)(?<!\d )–(?=\d)", "-", text)
    if settings.is_english or (mended := say_minus(text, code, with_number)) == text:
        return text
    # A word before the sign keeps it from being taken for a dash that opens the clause.
    is_said = say_alone("7 o -7", code) == say_alone(say_minus("7 o -7", code), code)
    return text if is_said else mended
