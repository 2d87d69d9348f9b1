"""Plain numbers and their signs, in any language for which CLDR has rules."""

import re

from tensorflow_tts.text.normalization.languages.spelling import Speller
from tensorflow_tts.text.normalization.rules import Match, Rule, after, before
from tensorflow_tts.text.tables import table, word_set

# A sign directly before a number or a price, and not a dash between two things.
MINUS = r"(?:(?<![^\s(\[\"'“„=:;,~/\u3000-\u9fff])(?<!\d )[-–]|(?<!\w)− ?)(?=(?:[$£€] ?)?\d)"
# The words for "+" and "%". The second may have CLDR's plural forms: one, few, many and other.
_SIGNS = table(
    "it=più:per cento, pt=mais:por cento, ca=més:per cent, ro=plus:la sută, sv=plus:procent, "
    "da=plus:procent, no|nn=pluss:prosent, fi=plus:prosentti/prosenttia, "
    "hu=plusz:százalék, el=συν:τοις εκατό, id=plus:persen, af=plus:persent, vi=cộng:phần trăm, "
    "hi=प्लस:प्रतिशत, ko=플러스:퍼센트, ja=プラス:パーセント, hr|bs=plus:posto, "
    "ru=плюс:процент/процента/процентов/процента, uk=плюс:відсоток/відсотки/відсотків/відсотка, "
    "pl=plus:procent, cs=plus:procento/procenta/procenta/procent, bg=плюс:процент/процента, "
    "sk=plus:percento/percentá/percenta/percent"
)
_CATEGORIES = ("one", "few", "many")
_UNSPACED = word_set("ja zh yue ko th km my")


def number_pattern(speller: Speller) -> str:
    """Return a pattern for a number as the language writes it, with no groups."""
    marks, point = (",'", r"\.") if speller.has_decimal_point else (".'", ",")
    grouped = rf"[1-9]\d{{0,2}}(?:[{marks} ]\d{{3}}){{1,6}}(?!\d)"
    return rf"(?:{grouped}(?:{point}\d{{1,40}})?|\d{{1,40}}(?:[.,]\d{{1,40}})?)"


def split_number(written: str, speller: Speller) -> tuple[str, str]:
    """Return the digits before and after the decimal mark, which may be the unusual one."""
    mark = "," if speller.has_decimal_point else "."
    plain = re.sub(rf"[ ']|(?<!^0)[{mark}](?=\d{{3}}(?!\d))", "", written)
    whole, _, part = plain.replace(",", ".").partition(".")
    return whole, part.replace(".", "")


def say_number(written: str, speller: Speller, form: str = "") -> str:
    """Say what `number_pattern` matched."""
    whole, part = split_number(written, speller)
    if part:
        return speller.decimal(whole, part)
    return speller.digits(whole) if whole[0] == "0" else speller.number(whole, form)


def minus_rule(speller: Speller, with_number: bool = False) -> Rule:
    """Return the rule that writes out a minus sign, and if asked a small whole number after it."""
    if not with_number:
        return Rule(MINUS, lambda _: speller.minus + " ")
    return Rule(
        MINUS + r"([1-9]\d{0,2}(?![\w%°]|[-.,:/ ]\d))?",
        lambda match: f"{speller.minus} {speller.number(match[1]) if match[1] else ''}",
    )


def plain_rules(speller: Speller) -> list[Rule]:
    """Return the rules for a language that has no table of its own.

    Ordinals, dates and times need grammar that CLDR does not give, so their digits are left.
    """
    plus, _, percent = _SIGNS.get(speller.language, "").partition(":")
    letter = "[A-Za-z]" if speller.language in _UNSPACED else r"[^\W\d]"

    def say(match: Match) -> str | None:
        if re.match(rf"-?{letter}|\. [^\W\d]", after(match)) and not match[2]:
            is_sentence_end = after(match)[0] == "." and after(match)[2].isupper()
            if not is_sentence_end:
                return None
        if re.search(rf"{letter}$", before(match)):
            return None
        words = say_number(match[1], speller)
        if match[2] and percent:
            return f"{words} {_agreeing(percent.split('/'), match[1], speller)}"
        return words + (match[2] or "")

    rules = [minus_rule(speller)]
    rules += [Rule(r"\+(?= ?\d)", lambda _: plus + " ")] if plus else []
    number = rf"(?<!\d)(?<!\d[.,:/])({number_pattern(speller)})(?![.,:/]?\d)( ?%)?"
    return [*rules, Rule(r"\d{41,}", lambda match: speller.digits(match[0])), Rule(number, say)]


def _agreeing(forms: list[str], written: str, speller: Speller) -> str:
    from unicode_rbnf.plural_rules import get_plural_category

    whole, part = split_number(written, speller)
    category = "other" if part else get_plural_category(speller.language, int(whole))
    return dict(zip(_CATEGORIES, forms[:-1], strict=False)).get(category, forms[-1])
