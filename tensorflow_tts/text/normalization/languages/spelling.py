"""Words for numbers, from the rules of the Unicode Common Locale Data Repository (CLDR)."""

from decimal import Decimal
from functools import cache, cached_property
from math import inf

from tensorflow_tts.text.tables import table, word_set

_ALIASES = table("nb=no, cmn=zh, tl=fil")
# These write a decimal point. The others write a decimal comma.
_DECIMAL_POINT = word_set(
    "ak am ar ccp chr cy ee fa fil ga he hi ja km ko lo ms mt my ne qu sw ta th yue zh zu "
    "de-ch es-419 es-mx es-us"
)
# CLDR's own wording of a decimal does not come apart into a word and digits in these.
_DECIMAL_WORDS = table("ru=запятая, kk=үтір, ky=үтүр, ja=点")
# The library gives wrong numbers in Lao and Zulu.
_FAULTY = ("lo", "zu")
# It also fails on larger numbers than these, which are then said digit by digit.
_LARGEST = {"sl": 2999, "ga": 19_999, "lt": 99_999, "km": 10**12 - 1, "su": 10**12 - 1}
_MAX_DIGITS = 15
# espeak-ng cuts off a longer word.
_LONGEST_WORD = 36


class Speller:
    """Says numbers in one language. Digits are given as strings, of any length."""

    def __init__(self, rules: str, code: str) -> None:
        from unicode_rbnf import RbnfEngine

        self._engine = RbnfEngine.for_language(rules)
        self.language = rules.partition("_")[0]
        self.has_decimal_point = not _DECIMAL_POINT.isdisjoint((code, self.language))

    def number(self, written: str | int, form: str = "") -> str:
        """Say a whole number in one of CLDR's forms, such as `ordinal`, or else as in counting."""
        from unicode_rbnf import FormatOptions

        if len(str(written)) > _MAX_DIGITS or int(written) > _LARGEST.get(self.language, inf):
            return self.digits(str(written))
        value, names = int(written), [f"spellout-{form}"] if form else None
        if not form and self.language != "ko" and "spellout-numbering" in self._engine.rulesets:
            names = ["spellout-numbering"]
        options = FormatOptions.PRESERVE_SOFT_HYPENS
        words = self._engine.format_number(value, ruleset_names=names, options=options).text
        parts = (
            word.replace("\xad", " " if len(word.replace("\xad", "")) > _LONGEST_WORD else "")
            for word in words.replace("\u200b", "").split()
        )
        return " ".join(parts)

    def digits(self, written: str) -> str:
        """Say each digit, and nothing else."""
        return " ".join(self._digits[int(char)] for char in written if char.isdecimal())

    def decimal(self, whole: str, part: str) -> str:
        """Say a number from the digits on each side of its decimal mark."""
        in_one = len(part) == 2 and part[0] != "0" and self.language not in _DECIMAL_POINT | {"de"}
        tail = self.number(part) if in_one else self.digits(part)
        return f"{self.number(whole)} {self._point} {tail}"

    @cached_property
    def minus(self) -> str:
        """The word for a minus sign."""
        return self._engine.format_number(-7).text.replace(self.number(7), "").strip(" \u200b")

    @cached_property
    def _digits(self) -> list[str]:
        return [self.number(digit) for digit in range(10)]

    @cached_property
    def _point(self) -> str:
        if self.language in _DECIMAL_WORDS:
            return _DECIMAL_WORDS[self.language]
        words = self._engine.format_number(Decimal("7.7")).text.replace("\u200b", "")
        middle = words.removeprefix(self.number(7)).removesuffix(self.number(7))
        is_apart = len(middle) == len(words) - 2 * len(self.number(7))
        return middle.strip() if is_apart else " ".join(words.split()[1:-1])


@cache
def speller(code: str) -> Speller | None:
    """Return the speller for a lower-case code such as `pt-br`, if CLDR has rules for it."""
    from unicode_rbnf import RbnfEngine

    language, *rest = code.split("-")
    language = _ALIASES.get(language, language)
    known = {name.lower(): name for name in RbnfEngine.get_supported_languages()}
    rules = known.get("_".join([language, *rest[:1]])) or known.get(language)
    return Speller(rules, code) if rules and language not in _FAULTY else None
