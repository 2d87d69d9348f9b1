"""Unicode normalisation: the variants of a character become the one form that the rules match."""

import re
import unicodedata

from tensorflow_tts.text.marks import GIVEN, PAUSES, is_spoken
from tensorflow_tts.text.tables import table

_LETTERS = table(
    "ß=ss, ẞ=SS, æ=ae, Æ=Ae, œ=oe, Œ=Oe, ø=o, Ø=O, đ=d, Đ=D, ð=th, Ð=Th, þ=th, Þ=Th, ł=l, Ł=L, "
    "ı=i, ħ=h, Ħ=H, ŋ=ng, Ŋ=Ng, ə=e, Ə=E, ʻ='"
)
_SAME = table("−=-, ‒=–, ―=—, …=..., №=No., º=°, ˚=°, ∕=/, μ=µ, ʹ=′, ‽=?!, ‼=!, ⁉=!?")
# Symbols that some rule reads aloud.
_KEPT = frozenset("°µ′″©½⁄≈≠≤≥→")
_POWER = re.compile("[⁻]?[⁰¹²³⁴-⁹]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))")


def simplify(text: str, removed: list[str], keep_accents: bool) -> str:
    """Return text with ASCII digits and letters where there are any, and without silent marks."""
    text = _SPACED_THOUSANDS.sub(",", text)
    text = _VULGAR.sub(lambda match: " " + unicodedata.normalize("NFKC", match[0]), text)
    text = _POWER.sub(_power, text)
    return re.sub("[^ -~]+", lambda match: _plain(match, removed, keep_accents), text)


def _power(match: re.Match[str]) -> str:
    # A raised number after a whole word or a stop points to a footnote.
    preceding = match.string[max(0, match.start() - 3) : match.start()]
    footnote = not preceding or re.search(r"[A-Za-z]{3}$|[^\w)]$", preceding)
    return (" " if footnote else "^") + unicodedata.normalize("NFKC", match[0]).replace("−", "-")


def _plain(match: re.Match[str], removed: list[str], keep_accents: bool) -> str:
    plain = []
    on_latin = match.string[match.start() - 1 : match.start()].isalpha()
    for char in match[0]:
        category = unicodedata.category(char)
        if category[0] == "M":
            plain.append("" if on_latin and not keep_accents else char)
            continue
        if char in _SAME:
            char = _SAME[char]
        elif char in _KEPT or char in PAUSES or char == GIVEN:
            pass
        elif char.isspace():
            char = " "
        elif category == "Nd":
            char = str(unicodedata.digit(char))
        elif not is_spoken(char) and not "\uff01" <= char <= "\uff5e":
            removed.append(char)
            char = " "
        elif category[0] != "L":
            char = unicodedata.normalize("NFKC", char)
        elif not keep_accents:
            parts = unicodedata.normalize("NFKD", char)
            bare = "".join(_LETTERS.get(c, c) for c in parts if not unicodedata.combining(c))
            char = bare if bare.isascii() else char
        on_latin = char.isascii()
        plain.append(char)
    return "".join(plain)
