"""English text as it is read aloud."""

import re
import unicodedata

from tensorflow_tts.text.marks import SPELLED, tidy
from tensorflow_tts.text.normalization import numbers


def normalize(text: str) -> str:
    """Write out the numbers, abbreviations and symbols of English text as words."""
    return expand(tidy(text, []), []).replace(SPELLED, "")


def expand(text: str, removed: list[str], *, keep_accents: bool = False) -> str:
    """Normalise tidied text for a front end, with `SPELLED` after each spelled letter."""
    if not keep_accents:
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    for short, full in (("Mr", "mister"), ("Mrs", "missus"), ("Dr", "doctor"), ("St", "saint")):
        text = re.sub(rf"\b{short}\.", full, text)
    text = re.sub(r"\b(?:[A-Za-z]\.){2,}", lambda match: numbers.letters(match[0]), text)
    return re.sub("[0-9]+", lambda match: f" {numbers.cardinal(match[0])} ", text)
